description: One controller by itself, fed with noise, to measure what a step of it costs.
time: {step: 0.1, stop: 20000}
parameters: {controller: PID}

blocks:
  sensor: {type: Noise, std: 0.02, size: 3}
  level: {type: Constant, value: [1, 0, 0, 0]}
  attitude: {type: ZeroOrderHold}
  reference: {type: Waypoints, waypoints: [[0, 0, 0], [0.01, 0, 0]], speed: 1, acceleration: 1}
  control: {type: controllers/rrc_rov_ii/$controller.yaml}

connections:
  - reference -> control
  - sensor -> control.measurement
  - level -> attitude
  - attitude -> control.quaternion

record: []
report: {force: control}
