# Try: seablocks run platoon.yaml --set headway=0.5 --plot platoon.png
title: Platoon
description: Copies of one car, each following the last.

time: {step: 0.05, stop: 90}

parameters:
  count: 20
  headway: 1.2  # s; under twice the lag, a dip in speed grows from car to car
  spacing: 5 + 25 * headway

blocks:
  lead_speed: {type: Table, times: [0, 5, 8, 11], values: [25, 25, 22, 25]}
  lead_position: {type: Integrator}
  positions: {type: Mux}
  speeds: {type: Mux}
  cars: {type: parts/car.yaml, copies: count, start: -spacing * (1 + index), headway: headway}

connections:
  - lead_speed -> lead_position, speeds.in1
  - lead_position -> positions.in1
  - cars.position[:-1] -> positions.in2
  - cars.speed[:-1] -> speeds.in2
  - positions -> cars.position_ahead
  - speeds -> cars.speed_ahead

record: [cars.speed, cars.gap]
report:
  last_gap: cars.gap[-1]
