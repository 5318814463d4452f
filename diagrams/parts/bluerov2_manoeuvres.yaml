description: A BlueROV2 that hovers, cruises and turns at random, in a current that changes.
outputs:
  position: rov.position
  attitude: rov.attitude
  quaternion: rov.quaternion
  velocity: rov.velocity
  rates: rov.rates
  specific_force: rov.specific_force
  angular_acceleration: rov.angular_acceleration

blocks:
  # Surge, sway, heave, roll, pitch and the rate of yaw. Each is wanted only part of the time.
  wish: {type: Noise, std: [0.45, 0.3, 0.25, 0.05, 0.08, 0.4], period: 7}
  wanted: {type: UniformNoise, size: 6, period: 11}
  fidget: {type: GaussMarkov, std: [2, 2, 2, 0.1, 0.1, 0.1], time_constant: 0.5, period: 0.1}
  goal: {type: Expression, inputs: [wish, wanted], value: "wish * (wanted > 0)"}
  eased: {type: TransferFunction, num: [1], den: [0.7, 1]}
  motion: {type: Expression, inputs: [v, angles, w], value: "[v[0], v[1], v[2], angles[0], angles[1], w[2]]"}
  pilot:
    type: Expression
    inputs: [goal, motion, w, fidget]
    value: "[120, 140, 160, 25, 25, 4] * (goal - motion) - [0, 0, 0, 3 * w[0], 3 * w[1], 0] + fidget"
  limit: {type: Saturation, lower: [-85, -85, -120, -15, -15, -15], upper: [85, 85, 120, 15, 15, 15]}
  thrusters: {type: TransferFunction, num: [1], den: [0.076, 1]}
  sea: {type: GaussMarkov, std: [0.12, 0.12, 0.01], time_constant: 100, period: 0.1}
  rov: {type: ROV, preset: bluerov2_heavy}

connections:
  - wish -> goal.wish
  - wanted -> goal.wanted
  - goal -> eased
  - eased -> pilot.goal
  - rov.velocity -> motion.v
  - rov.attitude -> motion.angles
  - rov.rates -> motion.w, pilot.w
  - motion -> pilot.motion
  - fidget -> pilot.fidget
  - pilot -> limit
  - limit -> thrusters
  - thrusters -> rov.force
  - sea -> rov.current
