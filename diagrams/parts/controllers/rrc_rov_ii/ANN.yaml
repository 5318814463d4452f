description: The network that imitates the AFC.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: ANN
    lower: -1500
    upper: 1500
    kp: [598, 2590, 2590]
    ki: [810, 2540, 2540]
    kd: [383, 299, 299]
    filter: 0.203

connections: [setpoint -> law, measurement -> law]
