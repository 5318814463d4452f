title: DC motor under a PID with back-calculation
time: {step: 0.00005, stop: 30}
parameters: {R: 1, L: 0.001, K: 0.1, J: 0.01, B: 0.001, kp: 8, ki: 15, kd: 0.2, cutoff: 100, unwinding: 10}
blocks:
  setpoint: {type: Table, times: [0, 5, 15, 25], values: [50, 100, 75, 50], interpolate: false}
  load: {type: Table, times: [0, 10, 12, 20, 30], values: [0, -0.05, 0, -0.02, 0], interpolate: false}
  error: {type: Sum, signs: "+-"}
  pid:
    type: ODE  # ContinuousPID stops its integral at a limit, where this one unwinds it
    inputs: [e]
    equations:
      lagged': cutoff * (e - lagged)
      integral': e - unwinding * (wanted - voltage)
      wanted: kp * e + ki * integral + kd * cutoff * (e - lagged)
      voltage: clip(wanted, -24, 24)
    outputs: [voltage]
  motor:
    type: ODE
    inputs: [voltage, load]
    equations:
      current': (voltage - R * current - K * speed) / L
      speed': (K * current - B * speed + load) / J
connections:
  - setpoint -> error.in1
  - motor.speed -> error.in2
  - error -> pid
  - pid -> motor.voltage
  - load -> motor.load
record: [motor.speed, motor.current]
