title: Pendulum, let go near the top
time: {step: 0.002, stop: 15}
parameters: {g: 9.81, l: 1}
blocks:
  rate: {type: Integrator}
  angle: {type: Integrator, initial: 0.9 * pi}
  acceleration: {type: Expression, inputs: [a], value: -g / l * sin(a)}
connections: [rate -> angle, angle -> acceleration, acceleration -> rate]
record: [rate, angle]
