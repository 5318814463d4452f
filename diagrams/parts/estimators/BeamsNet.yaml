description: BeamsNet on beams and IMU, and dead reckoning from its velocity.
inputs: [beams, accel, gyro, depth, heading]
outputs: {position: reckoning.position, attitude: reckoning.attitude, quaternion: reckoning.quaternion, velocity: log.velocity}

blocks:
  log: {type: BeamsNet, version: 1, weights: rov}
  reckoning: {type: DeadReckoning}

connections:
  - beams -> log
  - log -> reckoning
  - accel -> log, reckoning
  - gyro -> log, reckoning
  - depth -> reckoning
  - heading -> reckoning
