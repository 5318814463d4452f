description: Feed-forward from a model, with an observer for the current.
inputs: [setpoint, velocity, acceleration, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: ModelTracker
    preset: rrc_rov_ii
    lower: -1500
    upper: 1500
    position_gain: [1.36, 1.87, 1.87]
    velocity_gain: [8.7, 4.56, 4.56]
    force_gain: 0.208
    current_sigma: 0.275
    current_drift: 0.001
    drag_sigma: 0.0985
    force_sigma: 0.153

connections: [setpoint -> law, velocity -> law, acceleration -> law, measurement -> law, quaternion -> law]
