description: Flies a BlueROV2 along waypoints, level and facing along each leg. Only the position's controller is swapped.
inputs: [position, attitude, quaternion]
outputs: {demand: demand}
parameters: {controller: PID, waypoints: [[0, 0, 0], [10, 0, 5]], speed: 0.4}

blocks:
  reference: {type: Waypoints, waypoints: waypoints, speed: speed, acceleration: 0.15, turn_rate: 0.4, period: 0.1}
  sampled: {type: ZeroOrderHold, period: 0.1}
  turned: {type: ZeroOrderHold, period: 0.1}
  control: {type: controllers/bluerov2_heavy/$controller.yaml}
  body: {type: ToBody}
  level: {type: Gain, gain: [0, 0, 1]}
  steer: {type: PID, kp: [6, 6, 5], ki: 2, kd: [2, 1.5, 2], lower: -6, upper: 6, wrap: true, filter: 0.02, period: 0.05}
  demand: {type: Mux}

connections:
  - reference -> control
  - position -> sampled
  - sampled -> control.measurement
  - quaternion -> turned
  - turned -> control.quaternion, body.quaternion
  - control -> body.vector
  - reference.heading -> level
  - level -> steer.setpoint
  - attitude -> steer.measurement
  - body -> demand.in1
  - steer -> demand.in2
