# Try: seablocks linearize cart_pole.yaml --set lean=0 --input lqr --open lqr --output plant.state
title: Cart-pole with LQR
description: State feedback balances a pole, and moves its cart by a metre.

time: {step: 0.005, stop: 10}
parameters:
  M: 1              # the cart's mass
  m: 0.2            # the mass at the pole's tip
  l: 0.5            # the pole's length
  g: 9.81
  lean: 10 * deg    # at the start, from upright and towards +x

blocks:
  goal: {type: Step, at: 4, after: [1, 0, 0, 0]}
  lqr:
    type: LQR       # it finds its gain from the model about upright
    A:
      - [0, 1, 0, 0]
      - [0, 0, -m * g / M, 0]
      - [0, 0, 0, 1]
      - [0, 0, (M + m) * g / (M * l), 0]
    B: [0, 1 / M, 0, -1 / (M * l)]
    Q: [10, 1, 10, 1]
    R: 0.1
    lower: -30
    upper: 30
  plant:
    type: ODE
    inputs: [force]
    equations:
      position': velocity
      velocity': acceleration
      angle': rate
      rate': (g * sin(angle) - acceleration * cos(angle)) / l
      acceleration: (force + m * sin(angle) * (l * rate^2 - g * cos(angle))) / (M + m * sin(angle)^2)
      state: [position, velocity, angle, rate]
    initial: {angle: lean}
    outputs: [position, velocity, angle, rate, state]

connections:
  - goal -> lqr.setpoint
  - plant.state -> lqr.state
  - lqr -> plant.force

record: [plant.position, plant.angle, lqr]
report: {position: plant.position, angle: plant.angle}
