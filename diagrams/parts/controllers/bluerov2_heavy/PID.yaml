description: A fixed PID. It is fed the error, so that its derivative is de, as the others' is.
inputs: [setpoint, measurement, quaternion]
outputs: {force: law}

blocks:
  offset: {type: Sum, signs: "+-"}
  zero: {type: Constant, value: 0}
  law: {type: PID, lower: -70, upper: 70, kp: 120, ki: 40, kd: 90, filter: 0.05}

connections: [measurement -> offset.in1, setpoint -> offset.in2, offset -> law.measurement, zero -> law.setpoint]
