title: An INS carries a BlueROV2 through two DVL outages of 20 s
time: {step: 0.01, stop: 120, record_every: 0.5}

blocks:
  rov: {type: parts/bluerov2_manoeuvres.yaml}
  imu: {type: IMU, accel_noise: 0.02, gyro_noise: 0.002, accel_drift: 1e-4, gyro_drift: 1e-6, position: [0.05, 0, -0.05]}
  dvl: {type: DVL, preset: a50, position: [-0.1, 0, 0.15], outages: [[30, 50], [80, 100]]}
  pressure: {type: DepthSensor, noise: 0.02, period: 0.1}
  compass: {type: Compass, noise: 1 * deg, period: 0.1}
  ins: {type: INS}
  position_error: {type: Sum, signs: +-}
  velocity_error: {type: Sum, signs: +-}
  turn: {type: Sum, signs: +-}
  attitude_error: {type: WrapAngle}

connections:
  - rov -> imu, dvl, pressure, compass
  - imu -> ins
  - dvl -> ins
  - pressure -> ins
  - compass -> ins
  - ins.position -> position_error.in1
  - rov.position -> position_error.in2
  - ins.velocity -> velocity_error.in1
  - rov.velocity -> velocity_error.in2
  - ins.attitude -> turn.in1
  - rov.attitude -> turn.in2
  - turn -> attitude_error

record: [position_error, ins.position_sigma, velocity_error, ins.velocity_sigma, attitude_error, ins.attitude_sigma]
report: {position_error: position_error, position_sigma: ins.position_sigma}
