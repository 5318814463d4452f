# Try: seablocks run quadrotor.yaml --plot quadrotor.png
#      seablocks run quadrotor.yaml --set gps.std=2
title: Quadrotor with an EKF
description: A quadrotor flies a circle by an extended Kalman filter of its IMU, GPS and compass.

time: {step: 0.005, stop: 40}
parameters:
  g: [0, 0, 9.81]
  frame: {mass: 1.2, inertia: [0.012, 0.012, 0.022], drag: 0.25}    # kg, kg m^2, N s/m
  noise: {accelerometer: 0.02, gyro: 0.002, compass: 2 * deg}       # the first two per root Hz
  gps: {std: 0.3}                                                   # m

blocks:
  body:
    type: ODE          # its attitude R, from body to world, is a matrix
    inputs: [thrust, torque]
    equations:
      position': velocity
      velocity': R @ force + g
      R': R @ [[0, -w[2], w[1]], [w[2], 0, -w[0]], [-w[1], w[0], 0]]
      w': (torque - cross(w, frame.inertia * w)) / frame.inertia
      force: ([0, 0, -thrust] - frame.drag * transpose(R) @ velocity) / frame.mass
    initial: {position: [0, 0, 0], velocity: [0, 0, 0], R: eye(3), w: [0, 0, 0]}
    outputs: [position, R, w, force]

  accelerometer_noise: {type: Noise, density: noise.accelerometer, size: 3, period: 0.01}
  gyro_noise: {type: Noise, density: noise.gyro, size: 3, period: 0.01}
  gps_noise: {type: Noise, std: gps.std, size: 3, period: 0.2}
  compass_noise: {type: Noise, std: noise.compass, period: 0.1}
  accelerometer: {type: Sum}
  gyro: {type: Sum}
  true_fix: {type: ZeroOrderHold, period: 0.2}
  fix: {type: Sum}
  heading: {type: Expression, inputs: [R], value: "atan2(R[1, 0], R[0, 0])"}
  true_heading: {type: ZeroOrderHold, period: 0.1}
  compass: {type: Sum}

  ekf:
    type: ExtendedKalmanFilter
    period: 0.01
    inputs: [f, w]
    equations:
      position': velocity
      velocity': Rz @ Ry @ Rx @ f + g
      roll': w[0] + turn * sin(pitch)
      pitch': w[1] * cos(roll) - w[2] * sin(roll)
      yaw': turn
      turn: (w[1] * sin(roll) + w[2] * cos(roll)) / cos(pitch)
      Rx: [[1, 0, 0], [0, cos(roll), -sin(roll)], [0, sin(roll), cos(roll)]]
      Ry: [[cos(pitch), 0, sin(pitch)], [0, 1, 0], [-sin(pitch), 0, cos(pitch)]]
      Rz: [[cos(yaw), -sin(yaw), 0], [sin(yaw), cos(yaw), 0], [0, 0, 1]]
    measurements: {fix: position, compass: yaw}
    angles: [compass]
    initial: {position: [0, 0, 0], velocity: [0, 0, 0]}
    initial_covariance: {position: 0.1, velocity: 0.01, roll: 1e-4, pitch: 1e-4, yaw: 0.01}
    Q: {velocity: noise.accelerometer^2, roll: noise.gyro^2, pitch: noise.gyro^2, yaw: noise.gyro^2}
    R: {fix: gps.std^2, compass: noise.compass^2}

  goal: {type: Expression, value: [5 * sin(0.4 * t), 5 - 5 * cos(0.4 * t), -10 * tanh(t / 5)]}
  lift:                # the force to ask of the rotors, in the world's axes
    type: Expression
    inputs: [goal, position, velocity]
    value: frame.mass * (3 * (goal - position) - 2.5 * velocity - g)
  thrust: {type: Expression, inputs: [lift], value: norm(lift)}
  torque:              # tilt towards that force, and face north
    type: Expression
    inputs: [lift, roll, pitch, yaw, w]
    value: frame.inertia * (100 * ([asin(lift[1] / norm(lift)), atan(lift[0] / lift[2]), 0] - [roll, pitch, yaw]) - 16 * w)
  error: {type: RMSE}

connections:
  - body.force -> accelerometer.in1
  - accelerometer_noise -> accelerometer.in2
  - body.w -> gyro.in1
  - gyro_noise -> gyro.in2
  - body.position -> true_fix, error.truth
  - true_fix -> fix.in1
  - gps_noise -> fix.in2
  - body.R -> heading
  - heading -> true_heading
  - true_heading -> compass.in1
  - compass_noise -> compass.in2
  - accelerometer -> ekf.f
  - gyro -> ekf.w, torque.w
  - fix -> ekf.fix
  - compass -> ekf.compass
  - goal -> lift.goal
  - ekf -> lift, torque
  - lift -> thrust, torque.lift
  - thrust -> body.thrust
  - torque -> body.torque
  - ekf.position -> error.estimate

record: [goal, body.position, ekf.position, "ekf.std[:3]", body.R]
report: {position_error: error}
