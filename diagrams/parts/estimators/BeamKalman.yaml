description: A Kalman filter on the beams, and dead reckoning from its velocity.
inputs: [beams, accel, gyro, depth, heading]
outputs: {position: reckoning.position, attitude: reckoning.attitude, quaternion: reckoning.quaternion, velocity: log.velocity}

blocks:
  log: {type: BeamKalman, spread: 0.3, correlation_time: 20}
  reckoning: {type: DeadReckoning}

connections:
  - beams -> log
  - log -> reckoning
  - accel -> reckoning
  - gyro -> reckoning
  - depth -> reckoning
  - heading -> reckoning
