description: The adaptive fuzzy controller.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

blocks:
  law: {type: AFC, lower: -70, upper: 70, kp: 120, ki: 40, kd: 90, filter: 0.05}

connections: [setpoint -> law, measurement -> law]
