description: A fixed PID. It is fed the error, so that its derivative is de, as the others' is.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

# The gains come from `seablocks train controllers`.
blocks:
  offset: {type: Sum, signs: "+-"}
  zero: {type: Constant, value: 0}
  law:
    type: PID
    lower: -1500
    upper: 1500
    kp: [617, 2730, 2730]
    ki: [817, 2580, 2580]
    kd: [349, 280, 280]
    filter: 0.195

connections: [measurement -> offset.in1, setpoint -> offset.in2, offset -> law.measurement, zero -> law.setpoint]
