description: How well a vehicle went from the first waypoint to the last. The steady state is taken from 150 s on.
inputs: [position, setpoint, thrust]
parameters: {waypoints: [[0, 0, 0], [10, 10, 10]]}

blocks:
  step: {type: StepResponse, before: "waypoints[0]", after: "waypoints[-1]", period: 0.1}
  fluctuation: {type: Fluctuation, since: 150, period: 0.1}
  path: {type: PathError, waypoints: waypoints, period: 0.1}
  effort: {type: ControlEffort, period: 0.1}
  pooled: {type: RMSE, period: 0.1}
  tracking: {type: Gain, gain: sqrt(3)}   # from the RMS of a coordinate to that of the distance
  final_error: {type: Expression, inputs: [position], value: "norm(position - waypoints[-1])"}

connections:
  - position -> step, fluctuation, path, final_error, pooled.estimate
  - setpoint -> pooled.truth
  - pooled -> tracking
  - thrust -> effort
