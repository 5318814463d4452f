description: One Kalman filter over all the sensors.
inputs: [beams, accel, gyro, depth, heading]
outputs: {position: ins.position, attitude: ins.attitude, quaternion: ins.quaternion, velocity: ins.velocity}

blocks:
  ins: {type: INS}

connections: [beams -> ins, accel -> ins, gyro -> ins, depth -> ins, heading -> ins]
