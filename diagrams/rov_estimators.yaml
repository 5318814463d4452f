title: Every estimator on twenty minutes of random ROV manoeuvres
description: The report is each one's RMSE in m/s. The seed is not that of the training runs.
time: {step: 0.01, stop: 1200, record_every: 0.2}
seed: 1

blocks:
  rov: {type: parts/bluerov2_manoeuvres.yaml}
  dvl: {type: DVL, preset: a50, scale_factor: 0}
  imu: {type: IMU, accel_noise: 0.02, gyro_noise: 0.002, accel_bias: [0.02, -0.015, 0.01]}
  least_squares: {type: LeastSquares}
  kalman: {type: BeamKalman, spread: 0.2, correlation_time: 20}
  beamsnet1: {type: BeamsNet, version: 1, weights: rov}
  beamsnet2: {type: BeamsNet, version: 2, weights: rov}
  snmnn1: {type: SNMNN, version: 1, weights: rov}
  snmnn2: {type: SNMNN, version: 2, weights: rov}
  net_beams: {type: VelocityNet, imu: false, weights: rov}
  net_imu: {type: VelocityNet, weights: rov}
  ins: {type: INS}
  least_squares_rmse: {type: RMSE}
  kalman_rmse: {type: RMSE}
  beamsnet1_rmse: {type: RMSE}
  beamsnet2_rmse: {type: RMSE}
  snmnn1_rmse: {type: RMSE}
  snmnn2_rmse: {type: RMSE}
  net_beams_rmse: {type: RMSE}
  net_imu_rmse: {type: RMSE}
  ins_rmse: {type: RMSE}

connections:
  - rov -> dvl, imu
  - dvl -> least_squares, kalman, beamsnet1, beamsnet2, snmnn1, snmnn2, net_beams, net_imu, ins
  - imu -> beamsnet1, snmnn1, net_imu, ins
  - least_squares.velocity -> least_squares_rmse.estimate
  - rov.velocity -> least_squares_rmse.truth
  - kalman.velocity -> kalman_rmse.estimate
  - rov.velocity -> kalman_rmse.truth
  - beamsnet1.velocity -> beamsnet1_rmse.estimate
  - rov.velocity -> beamsnet1_rmse.truth
  - beamsnet2.velocity -> beamsnet2_rmse.estimate
  - rov.velocity -> beamsnet2_rmse.truth
  - snmnn1.velocity -> snmnn1_rmse.estimate
  - rov.velocity -> snmnn1_rmse.truth
  - snmnn2.velocity -> snmnn2_rmse.estimate
  - rov.velocity -> snmnn2_rmse.truth
  - net_beams.velocity -> net_beams_rmse.estimate
  - rov.velocity -> net_beams_rmse.truth
  - net_imu.velocity -> net_imu_rmse.estimate
  - rov.velocity -> net_imu_rmse.truth
  - ins.velocity -> ins_rmse.estimate
  - rov.velocity -> ins_rmse.truth

record: [rov.velocity, least_squares.velocity, net_imu, ins.velocity]
report:
  least_squares: least_squares_rmse
  kalman: kalman_rmse
  beamsnet1: beamsnet1_rmse
  beamsnet2: beamsnet2_rmse
  snmnn1: snmnn1_rmse
  snmnn2: snmnn2_rmse
  net_beams: net_beams_rmse
  net_imu: net_imu_rmse
  ins: ins_rmse
