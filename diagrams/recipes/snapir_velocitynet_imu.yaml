# VelocityNet with IMU, on the Snapir missions.
network: {type: VelocityNet, imu: true, hidden: 48, imu_bins: 2}
dvl: {preset: snapir}
snapir: {missions: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
schedule:
  epochs: 2500
  windows: 20
  pings: 200
  learning_rate: 0.01
  decay: one_cycle
  weight_decay: 0.05
  gradient_limit: 0.3
  loss: distance
augmentation:
  mirror: true
  pace: 0.3
  amplitude: 0.35
  offset: [0.1, 0.1, 0.015]
  current: 0.12
  accel_bias: [0.2, 0.08, 0.01]
  lost_beams: 0.03
  outages: 0.05
