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
    position_gain: [1.51, 1.96, 1.96]
    velocity_gain: [6.86, 3.38, 3.38]
    force_gain: 0.387
    current_sigma: 0.273
    current_drift: 0.001
    manoeuvre_drift: 0.00301
    drag_sigma: 0.108
    force_sigma: 0.104

connections: [setpoint -> law, velocity -> law, acceleration -> law, measurement -> law, quaternion -> law]
