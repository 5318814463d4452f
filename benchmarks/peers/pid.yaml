title: PID round an integrator
time: {step: 0.01, stop: 100}
blocks:
  setpoint: {type: Table, times: [0, 20, 60], values: [0, 1, 0.5], interpolate: false}
  pid: {type: ContinuousPID, kp: 1.5, ki: 0.5, kd: 0.1, filter: 1 / 10, derivative_of: error}
  plant: {type: TransferFunction, num: 0.4, den: [1, 0]}
connections: [setpoint -> pid.setpoint, plant -> pid.measurement, pid -> plant]
record: [plant]
