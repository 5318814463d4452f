description: The neuro-fuzzy system that imitates the AFC.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: ANFIS
    lower: -1500
    upper: 1500

connections: [setpoint -> law, measurement -> law]
