title: The first 130 s of rov_path, at a long step and with one cost, for training a network through the plant
time: {step: 0.1, stop: 130, solver: rk4}
parameters: {current: 0.55, alpha: 45 * deg, beta: 45 * deg, activity_weight: 1e-5}

blocks:
  sea: {type: Current, speed: current, alpha: alpha, beta: beta}
  pilot:
    type: rrc_pilot.yaml
    controller: TrainedNetwork
    waypoints: [[0, 0, 0], [10, 0, 0], [10, 5, 0], [10, 5, 10], [10, 10, 10]]
  rov: {type: ROV, preset: rrc_rov_ii}
  cost: {type: Expression, inputs: [path, tracking, activity], value: (path + tracking) / 2 + activity_weight * activity}

connections:
  - sea -> rov.current
  - rov -> pilot
  - pilot -> rov
  - pilot.scores.path.rms -> cost.path
  - pilot.scores.tracking -> cost.tracking
  - pilot.scores.effort.activity -> cost.activity

record: []
report: {cost: cost}
