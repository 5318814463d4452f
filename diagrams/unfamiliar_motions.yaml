title: VelocityNet and an untuned Kalman filter, on a vehicle and a sea new to the weights
description: >
  The report is each one's RMSE in m/s. `turn` turns the DVL about the vertical without telling the estimators.
  For the `rov` weights, set them on both networks, and `dvl.preset=a50`.
time: {step: 0.01, stop: 300, record_every: 0.2}
parameters: {thrust: -150, helm: 0.5, depth: 0, height: 1, period: 7, turn: 0}

blocks:
  rov: {type: parts/open_sea.yaml, thrust: thrust, helm: helm, depth: depth, height: height, period: period}
  truth: {type: Expression, inputs: [v], value: "[cos(turn) * v[0] + sin(turn) * v[1], cos(turn) * v[1] - sin(turn) * v[0], v[2]]"}
  dvl: {type: DVL, preset: snapir, scale_factor: 0}
  imu: {type: IMU, accel_noise: 0.02, gyro_noise: 0.002}
  kalman: {type: BeamKalman}
  net_beams: {type: VelocityNet, imu: false, weights: snapir}
  net_imu: {type: VelocityNet, weights: snapir}
  kalman_rmse: {type: RMSE}
  net_beams_rmse: {type: RMSE}
  net_imu_rmse: {type: RMSE}

connections:
  - rov.velocity -> truth.v
  - truth -> dvl.velocity, kalman_rmse.truth, net_beams_rmse.truth, net_imu_rmse.truth
  - rov -> imu
  - dvl -> kalman, net_beams, net_imu
  - imu -> net_imu
  - kalman.velocity -> kalman_rmse.estimate
  - net_beams.velocity -> net_beams_rmse.estimate
  - net_imu.velocity -> net_imu_rmse.estimate

record: [truth, kalman.velocity, net_imu]
report: {kalman: kalman_rmse, net_beams: net_beams_rmse, net_imu: net_imu_rmse}
