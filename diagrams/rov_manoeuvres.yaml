title: Random manoeuvres of a BlueROV2, on which the `rov` weights are trained
time: {step: 0.01, stop: 120}

blocks:
  rov: {type: parts/bluerov2_manoeuvres.yaml}
  imu: {type: IMU, period: 0.01, accel_noise: 0.02, gyro_noise: 0.002}

connections:
  - rov -> imu

record: [rov.velocity, rov.attitude, imu.accel, imu.gyro]
