# Run it with: seablocks batch studies/study.yaml --plot spread.png
description: "A study: the DC motor 600 times, with uncertain parts and three gains."

diagram: ../dc_motor.yaml
runs: 200                                # for each value of kp
seed: 1
vary:
  kp: [0.05, 0.1, 0.2]                   # a list is an axis of a grid
  resistance: {normal: [1.2, 0.1]}       # a distribution is drawn from for each run
  inertia: {uniform: [1e-4, 4e-4]}
record: [motor.speed]
worst: cost
