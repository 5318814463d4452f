description: A BlueROV2's sensors over a Seabed. Its DVL gives the height, and is blind from the first time of outage to the second.
inputs: [position, attitude, quaternion, velocity, rates, specific_force, angular_acceleration, altitude, surface]
outputs: {beams: dvl.beams, height: height, locked: dvl.locked, accel: imu.accel, gyro: imu.gyro, depth: pressure, heading: compass}
parameters: {outage: [60, 75]}

blocks:
  dvl: {type: DVL, preset: a50, position: [-0.1, 0, 0.12], dropout: 0.01, outages: [outage], ranging: true, range_noise: 0.02}
  height: {type: Expression, inputs: [altitude], value: altitude + 0.12}  # of the origin, above the DVL
  imu: {type: IMU, period: 0.01, accel_bias: 0.015, gyro_bias: 0.0008, accel_noise: 0.02, gyro_noise: 0.002, accel_drift: 1e-4, gyro_drift: 1e-6}
  pressure: {type: DepthSensor, lever_arm: [-0.15, 0, 0], noise: 0.02, period: 0.1}
  compass: {type: Compass, noise: 1 * deg, period: 0.1}

connections:
  - position -> dvl, pressure
  - quaternion -> dvl, pressure
  - velocity -> dvl
  - altitude -> dvl
  - surface -> dvl
  - dvl.altitude -> height
  - rates -> dvl, imu
  - specific_force -> imu
  - angular_acceleration -> imu
  - attitude -> compass
