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

connections: [setpoint -> law, velocity -> law, acceleration -> law, measurement -> law, quaternion -> law]
