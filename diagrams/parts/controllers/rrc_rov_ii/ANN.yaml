description: The network that imitates the AFC.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: ANN
    lower: -1500
    upper: 1500

connections: [setpoint -> law, measurement -> law]
