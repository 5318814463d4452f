description: A Water Linked A50 at 5 Hz, a MEMS IMU at 100 Hz, a pressure sensor and a compass. The seabed is level.
inputs: [position, attitude, velocity, rates, specific_force, angular_acceleration]
outputs: {beams: dvl, accel: imu.accel, gyro: imu.gyro, depth: pressure, heading: compass}
parameters: {seabed: 8}

blocks:
  altitude: {type: Expression, inputs: [position], value: "seabed - position[2]"}
  dvl: {type: DVL, preset: a50, dropout: 0.01}
  imu:
    type: IMU
    period: 0.01
    accel_bias: [0.02, -0.015, 0.01]
    gyro_bias: [0.001, -0.0005, 0.0008]
    accel_noise: 0.02
    gyro_noise: 0.002
    accel_drift: 1e-4
    gyro_drift: 1e-6
  pressure: {type: DepthSensor, noise: 0.02, period: 0.1}
  compass: {type: Compass, noise: 1 * deg, deviation: 0.5 * deg, period: 0.1}

connections:
  - position -> altitude, pressure
  - altitude -> dvl.altitude
  - velocity -> dvl
  - rates -> dvl, imu
  - specific_force -> imu
  - angular_acceleration -> imu
  - attitude -> compass
