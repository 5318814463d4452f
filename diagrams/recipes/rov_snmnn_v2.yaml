# SNMNN V2, for a Water Linked A50 at 5 Hz on a small ROV.
network: {type: SNMNN, version: 2}
dvl: {preset: a50, scale_factor: 0}  # a real instrument's is not known, so it must not be learned
runs: {diagram: rov_manoeuvres, count: 60, velocity: rov.velocity}
schedule: {epochs: 40, windows: 16, pings: 50, learning_rate: 0.006, memory_learning_rate: 0.092, decay: one_cycle}
augmentation: {mirror: true, lost_beams: 0.05}
