title: A path of four legs in a strong current
description: The control paper's second scenario. The controller is PID, AFC, ANN, ANN_paper, NNPID, ANFIS, ModelTracker or TrainedNetwork.
time: {step: 0.02, stop: 200, record_every: 0.1}
parameters:
  controller: ANN
  current: 0.55
  alpha: 45 * deg
  beta: 45 * deg
  waypoints: [[0, 0, 0], [10, 0, 0], [10, 5, 0], [10, 5, 10], [10, 10, 10]]

blocks:
  sea: {type: Current, speed: current, alpha: alpha, beta: beta}
  pilot: {type: parts/rrc_pilot.yaml, controller: $controller, waypoints: waypoints}
  rov: {type: ROV, preset: rrc_rov_ii}

connections:
  - sea -> rov.current
  - rov -> pilot
  - pilot -> rov

record: [pilot.reference.setpoint, rov.position, pilot.thrust]
report:
  final_error: pilot.scores.final_error
  path_error: pilot.scores.path.rms
  tracking_error: pilot.scores.tracking
  rise_time: pilot.scores.step.rise_time
  settling_time: pilot.scores.step.settling_time
  overshoot: pilot.scores.step.overshoot
  fluctuation: pilot.scores.fluctuation
  effort: pilot.scores.effort.rms
  activity: pilot.scores.effort.activity
