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
    kp: [2000, 3000, 3000]
    ki: [1000, 1500, 1500]
    kd: [200, 300, 300]
    filter: 0.1

connections: [measurement -> offset.in1, setpoint -> offset.in2, offset -> law.measurement, zero -> law.setpoint]
