title: Driven Duffing oscillator
time: {step: 0.005, stop: 100}
parameters: {m: 1, c: 0.5, k: 1, d: 1.4}
blocks:
  drive: {type: Sine, amplitude: 5, frequency: 2 / (2 * pi)}
  acceleration: {type: Expression, inputs: [p, v, f], value: -(c * v + k * p + d * p^3 + f) / m}
  velocity: {type: Integrator}
  position: {type: Integrator}
connections:
  - drive -> acceleration.f
  - acceleration -> velocity
  - velocity -> position, acceleration.v
  - position -> acceleration.p
record: [velocity, position]
