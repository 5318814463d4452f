# Is the INS honest about its errors? Each run draws the sensors' errors and a wrong start, as large as the INS assumes.
diagram: ins_outage
runs: 200
seed: 0
vary:
  imu.accel_bias: {normal: [[0, 0, 0], 0.05]}
  imu.gyro_bias: {normal: [[0, 0, 0], 0.002]}
  dvl.scale_factor: {normal: [0, 0.01]}
  ins.initial_position: {normal: [[0, 0, 0], 0.1]}
  ins.initial_velocity: {normal: [[0, 0, 0], 0.5]}
  ins.initial_attitude: {normal: [[0, 0, 0], 0.05]}
record: true
