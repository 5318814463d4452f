title: Damped harmonic oscillator
time: {step: 0.01, stop: 30}
parameters: {m: 0.8, c: 0.2, k: 1.5}
blocks:
  velocity: {type: Integrator, initial: 5}
  position: {type: Integrator, initial: 2}
  damper: {type: Gain, gain: c}
  spring: {type: Gain, gain: k}
  forces: {type: Sum}
  acceleration: {type: Gain, gain: -1 / m}
connections:
  - velocity -> position, damper
  - position -> spring
  - damper -> forces.in1
  - spring -> forces.in2
  - forces -> acceleration
  - acceleration -> velocity
record: [velocity, position]
