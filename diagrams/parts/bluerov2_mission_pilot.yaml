description: Flies a BlueROV2 to the depth `goal`, and along its lanes while `surveying`. Unless `powered`, it rests.
inputs: [position, attitude, quaternion, powered, surveying, goal]
outputs: {demand: demand}
parameters:
  lanes: [[0, 0, 0], [0, 16, 0], [4, 16, 0], [4, 0, 0], [8, 0, 0], [8, 16, 0], [12, 16, 0], [12, 0, 0]]

blocks:
  gate: {type: Enable, outputs: reset}
  route: {type: paused_route.yaml, waypoints: lanes}
  sinking: {type: RateLimiter, rising: 0.3, initial: nan}
  setpoint: {type: Expression, inputs: [lane, depth], value: "[lane[0], lane[1], depth]"}
  control: {type: PID, kp: 120, ki: 30, kd: 60, lower: -70, upper: 70, filter: 0.1, period: 0.1}
  body: {type: ToBody}
  level: {type: Gain, gain: [0, 0, 1]}
  steer: {type: PID, kp: [10, 10, 8], ki: 3, kd: [2, 1.5, 2], lower: -10, upper: 10, wrap: true, filter: 0.02, period: 0.05}
  demand: {type: Mux}

connections:
  - powered -> gate
  - surveying -> route
  - goal -> sinking
  - route.setpoint -> setpoint.lane
  - sinking -> setpoint.depth
  - setpoint -> control.setpoint
  - position -> control.measurement
  - quaternion -> body.quaternion
  - control -> body.vector
  - route.heading -> level
  - level -> steer.setpoint
  - attitude -> steer.measurement
  - body -> demand.in1
  - steer -> demand.in2
