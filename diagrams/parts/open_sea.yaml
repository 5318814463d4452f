description: A work-class ROV under a steady thrust, in a current and in waves. Its heading weaves by `helm` radians.
parameters: {thrust: 0, helm: 0, depth: 10, height: 0, period: 8}
outputs:
  velocity: rov.velocity
  rates: rov.rates
  specific_force: rov.specific_force
  angular_acceleration: rov.angular_acceleration

blocks:
  weave: {type: Sine, frequency: 1 / 70}
  clock: {type: Clock}
  start: {type: Expression, inputs: [seconds], value: tanh(seconds / 5)}
  pilot:
    type: Expression
    inputs: [start, weave, where, angles]
    value: "[start * thrust, 0, 30 * (depth - where[2]), 0, -600 * angles[1], 300 * (helm * weave - angles[2])]"
  current: {type: GaussMarkov, std: [0.05, 0.05, 0.005], time_constant: 100, period: 0.1}
  waves: {type: Waves, height: height, period: period, direction: 30 * deg}
  rov: {type: ROV, preset: rrc_rov_ii, initial_position: [0, 0, depth]}

connections:
  - clock -> start.seconds
  - start -> pilot.start
  - weave -> pilot.weave
  - rov.position -> pilot.where, waves.position
  - rov.attitude -> pilot.angles
  - pilot -> rov.force
  - current -> waves.current
  - waves -> rov
