# VelocityNet with IMU, for a Water Linked A50 at 5 Hz on a small ROV.
network: {type: VelocityNet, imu: true, agility: 0.3, smoothing: -1}
dvl: {preset: a50, scale_factor: 0}  # a real instrument's is not known, so it must not be learned
runs: {diagram: rov_manoeuvres, count: 60, velocity: rov.velocity, accel: imu.accel, gyro: imu.gyro}
schedule: {epochs: 200, windows: 40, pings: 80, learning_rate: 0.005, decay: one_cycle, gradient_limit: 0.3, loss: distance}
augmentation: {mirror: true, offset: [0.1, 0.1, 0.05], lost_beams: 0.05, outages: 0.05, accel_bias: [0.03, 0.03, 0.03]}
