description: A PID that a network tunes online.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: NNPID
    lower: -1500
    upper: 1500
    kp: [607, 2490, 2490]
    ki: [824, 2480, 2480]
    kd: [342, 324, 324]
    filter: 0.208
    spread: 0.282
    learning_rate: 26.3
    forgetting_time: 4.78

connections: [setpoint -> law, measurement -> law]
