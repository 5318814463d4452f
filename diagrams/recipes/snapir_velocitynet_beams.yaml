# VelocityNet on beams alone, on the Snapir missions.
network: {type: VelocityNet, imu: false, hidden: 48}
dvl: {preset: snapir}
snapir: {missions: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
schedule:
  epochs: 2500
  windows: 32
  pings: 120
  learning_rate: 0.01
  decay: one_cycle
  weight_decay: 0.05
  gradient_limit: 0.3
  loss: distance
augmentation:
  mirror: true
  pace: 0.35
  amplitude: 0.35
  offset: [0.1, 0.1, 0.015]
  lost_beams: 0.03
  outages: 0.05
