description: The adaptive fuzzy controller.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: AFC
    lower: -1500
    upper: 1500
    kp: [618, 2500, 2500]
    ki: [835, 2500, 2500]
    kd: [359, 256, 256]
    filter: 0.188
    error_range: 0.3
    rate_range: 0.413
    kp_spread: 0.499
    kd_spread: 0.296

connections: [setpoint -> law, measurement -> law]
