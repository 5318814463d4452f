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
    position_gain: [1.35, 2.49, 2.49]
    velocity_gain: [5.17, 3.34, 3.34]
    force_gain: 0.447
    current_sigma: 0.299
    current_drift: 0.00101
    manoeuvre_drift: 0.00589
    drag_sigma: 0.0813
    force_sigma: 0.0309

connections: [setpoint -> law, velocity -> law, acceleration -> law, measurement -> law, quaternion -> law]
