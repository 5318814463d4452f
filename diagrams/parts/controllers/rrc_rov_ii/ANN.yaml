description: The network that imitates the AFC.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: ANN
    lower: -1500
    upper: 1500
    kp: [596, 2580, 2580]
    ki: [870, 2550, 2550]
    kd: [380, 270, 270]
    filter: 0.212

connections: [setpoint -> law, measurement -> law]
