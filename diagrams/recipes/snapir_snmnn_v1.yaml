# SNMNN V1 on the Snapir missions, with the paper's sizes, epochs and learning rates.
network: {type: SNMNN, version: 1, lipschitz: 1.2}
dvl: {preset: snapir}
snapir: {missions: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
schedule: {epochs: 50, learning_rate: 0.006, memory_learning_rate: 0.092, windows: 8, pings: 100, loss: distance}
augmentation: {mirror: true}
