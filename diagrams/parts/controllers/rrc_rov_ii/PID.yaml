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
    kp: [632, 2660, 2660]
    ki: [871, 2570, 2570]
    kd: [355, 278, 278]
    filter: 0.186

connections: [measurement -> offset.in1, setpoint -> offset.in2, offset -> law.measurement, zero -> law.setpoint]
