description: A PID that a network tunes online.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: NNPID
    lower: -1500
    upper: 1500
    kp: [668, 2520, 2520]
    ki: [773, 2380, 2380]
    kd: [333, 311, 311]
    filter: 0.217
    spread: 0.499
    learning_rate: 18.3
    forgetting_time: 2.3

connections: [setpoint -> law, measurement -> law]
