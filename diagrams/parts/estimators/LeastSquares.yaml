description: Least squares on each ping, and dead reckoning from its velocity.
inputs: [beams, accel, gyro, depth, heading]
outputs: {position: reckoning.position, attitude: reckoning.attitude, quaternion: reckoning.quaternion, velocity: log.velocity}

blocks:
  log: {type: LeastSquares}
  reckoning: {type: DeadReckoning}

connections:
  - beams -> log
  - log -> reckoning
  - accel -> reckoning
  - gyro -> reckoning
  - depth -> reckoning
  - heading -> reckoning
