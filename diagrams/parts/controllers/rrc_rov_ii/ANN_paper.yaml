description: The network as the paper has it, with no integral.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: ANN
    integral: false
    lower: -1500
    upper: 1500

connections: [setpoint -> law, measurement -> law]
