description: The neuro-fuzzy system that imitates the AFC.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: ANFIS
    lower: -1500
    upper: 1500
    kp: [599, 2590, 2590]
    ki: [805, 2530, 2530]
    kd: [380, 294, 294]
    filter: 0.2

connections: [setpoint -> law, measurement -> law]
