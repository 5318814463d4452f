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
    kp: [6210, 6090, 6090]
    kd: [13.7, 50.6, 50.6]
    filter: 0.01

connections: [setpoint -> law, measurement -> law]
