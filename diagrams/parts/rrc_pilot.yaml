description: What every controller of the RRC ROV II shares. The reference, sensor noise, force limit, lag and heading hold.
inputs: [position, attitude, quaternion]
outputs: {force: force}
parameters: {controller: ANN, waypoints: [[0, 0, 0], [10, 10, 10]]}

blocks:
  reference: {type: Waypoints, waypoints: waypoints, speed: 0.35, acceleration: 0.1, period: 0.1}
  sensor: {type: USBL, noise: 0.02, period: 0.1}
  control: {type: controllers/rrc_rov_ii/$controller.yaml}
  sampled: {type: ZeroOrderHold, period: 0.1}
  body: {type: ToBody}
  limit: {type: Saturation, lower: -1500, upper: 1500}
  thrust: {type: TransferFunction, num: 1, den: [0.2, 1]}
  heading: {type: PID, kp: 200, ki: 60, kd: 20, wrap: true, period: 0.1}
  force: {type: Expression, inputs: [f, yaw], value: "[f[0], f[1], f[2], 0, 0, yaw]"}
  scores: {type: response_scores.yaml, waypoints: waypoints}

connections:
  - position -> sensor, scores
  - reference -> control, scores
  - sensor -> control.measurement
  - quaternion -> sampled
  - sampled -> control.quaternion, body.quaternion
  - control -> body.vector
  - body -> limit
  - limit -> thrust
  - thrust -> force.f, scores.thrust
  - reference.heading -> heading.setpoint
  - attitude[2] -> heading.measurement
  - heading -> force.yaw
