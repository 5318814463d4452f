description: One Snapir mission, with the beams that the estimator paper makes from its logged velocity.
parameters: {mission: 12}
outputs: {beams: dvl.beams, accel: log.accel, gyro: log.gyro, truth: log.velocity}

blocks:
  log: {type: Snapir, mission: mission}
  dvl: {type: DVL, preset: snapir}

connections:
  - log.velocity -> dvl.velocity
