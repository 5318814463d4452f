description: The neuro-fuzzy system that imitates the AFC.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  law:
    type: ANFIS
    lower: -1500
    upper: 1500
    kp: [652, 2690, 2690]
    ki: [850, 2190, 2190]
    kd: [330, 95, 95]
    filter: 0.144

connections: [setpoint -> law, measurement -> law]
