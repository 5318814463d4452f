description: The adaptive fuzzy controller.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: AFC
    lower: -1500
    upper: 1500
    kp: [2000, 3000, 3000]
    ki: [1000, 1500, 1500]
    kd: [200, 300, 300]
    filter: 0.1

connections: [setpoint -> law, measurement -> law]
