title: Car with adaptive cruise control
description: It keeps a gap that grows with its speed, through an engine that lags.

inputs: [position_ahead, speed_ahead]
outputs: {position: body.position, speed: body.speed, gap: gap}

parameters:
  start: {default: 0, unit: m}
  cruise: {default: 25, unit: m/s, description: The speed at the start.}
  headway: {default: 1.2, unit: s, above: 0}
  lag: {default: 0.4, unit: s, above: 0}

blocks:
  gap: {type: Sum, signs: +-}
  demand:
    type: Expression
    inputs: [gap, speed, speed_ahead]
    value: (speed_ahead - speed + 0.4 * (gap - 5 - headway * speed)) / headway
  body:
    type: ODE
    inputs: [demand]
    equations:
      position': speed
      speed': acceleration
      acceleration': (demand - acceleration) / lag
    initial: {position: start, speed: cruise}

connections:
  - position_ahead -> gap.in1
  - body.position -> gap.in2
  - gap -> demand.gap
  - body.speed -> demand.speed
  - speed_ahead -> demand.speed_ahead
  - demand -> body
