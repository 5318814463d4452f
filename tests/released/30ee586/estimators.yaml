time: {step: 0.01, stop: 2, solver: rk4}
blocks:
  force: {type: Constant, value: [30, 5, 3, 0, 0, 0.1]}
  rov: {type: ROV, preset: bluerov2_heavy, initial_position: [0, 0, 5]}
  imu: {type: IMU, accel_bias: [0.03, -0.02, 0.04], gyro_bias: [0.002, 0, -0.001], position: [0.05, 0, -0.05]}
  dvl: {type: DVL, preset: a50, noise: 0, outages: [[0, 1], [20, 21]]}
  pressure: {type: DepthSensor, period: 0.1}
  compass: {type: Compass, period: 0.1}
  ins: {type: INS, initial_position: [0, 0, 5], accel_noise: 0.02, gyro_noise: 0.002, beam_noise: 0.004}
  kalman: {type: BeamKalman, beam_noise: 0.004, correlation_time: 20}
  net_beams: {type: VelocityNet, weights: rov, imu: false}
  net_imu: {type: VelocityNet, weights: rov}
connections:
  - force -> rov.force
  - rov -> imu, dvl, pressure, compass
  - dvl -> ins, kalman, net_beams, net_imu
  - imu -> ins, net_imu
  - pressure -> ins
  - compass -> ins
record: [ins, kalman, net_beams, net_imu]
