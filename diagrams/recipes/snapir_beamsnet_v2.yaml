# BeamsNet V2 on the Snapir missions, with the paper's schedule: Adam, batches of 256 pings.
network: {type: BeamsNet, version: 2, past_pings: 7, layers: [32, 16]}
dvl: {preset: snapir}
snapir: {missions: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
schedule: {epochs: 300, decay: 255, learning_rate: 0.01, windows: 4, pings: 64}
