description: The adaptive fuzzy controller.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: AFC
    lower: -1500
    upper: 1500
    kp: [627, 2660, 2660]
    ki: [760, 2420, 2420]
    kd: [355, 225, 225]
    filter: 0.175
    error_range: 0.3
    rate_range: 2.92
    kp_spread: 0.498
    kd_spread: 0.246

connections: [setpoint -> law, measurement -> law]
