title: Noisy workload - an ROV that steers by a 5 Hz DVL and a 100 Hz IMU
time: {step: 0.01, stop: 200, record_every: 0.1}
parameters: {speed: 0.2}

blocks:
  current: {type: Current, speed: speed, alpha: 0.3, beta: 0.5}
  rov: {type: ROV, preset: rrc_rov_ii}
  imu: {type: IMU, period: 0.01, accel_noise: 0.02, gyro_noise: 0.002}
  dvl: {type: DVL, preset: a50}
  estimate: {type: LeastSquares}
  cruise: {type: Constant, value: [0.3, 0, 0.1]}
  speed_loop: {type: PID, kp: 400, ki: 200, lower: -500, upper: 500}
  turn_rate: {type: Expression, inputs: [gyro], value: "where(isnan(gyro[2]), 0, gyro[2])"}
  turn: {type: Constant, value: 0.02}
  turn_loop: {type: PID, kp: 60, ki: 30, lower: -50, upper: 50}
  no_tilt: {type: Constant, value: [0, 0]}
  force: {type: Mux, count: 3}
  accel_error: {type: RMSE}
  gyro_error: {type: RMSE}

connections:
  - current -> rov.current
  - rov -> imu, dvl
  - dvl -> estimate
  - cruise -> speed_loop.setpoint
  - estimate.velocity -> speed_loop.measurement
  - imu -> turn_rate
  - turn -> turn_loop.setpoint
  - turn_rate -> turn_loop.measurement
  - speed_loop -> force.in1
  - no_tilt -> force.in2
  - turn_loop -> force.in3
  - force -> rov.force
  - imu.accel -> accel_error.estimate
  - rov.specific_force -> accel_error.truth
  - imu.gyro -> gyro_error.estimate
  - rov.rates -> gyro_error.truth

record: [rov.position]
# The two errors are reported so that every draw of the IMU's noise is really made.
report: {position: rov.position, accel_error: accel_error, gyro_error: gyro_error}
