# Try: seablocks run clutch.yaml --set overload=15 --effort
title: Clutch
description: Two shafts that slip, lock, and are torn apart again by an overload.

time: {step: 0.01, stop: 3}
parameters: {overload: 25}

blocks:
  capacity: {type: Constant, value: 10}
  brake: {type: Step, at: 2, after: -overload}
  clutch: {type: Clutch, inertia1: 1, inertia2: 0.4, static_ratio: 1.5, initial_speed1: 20}

connections:
  - capacity -> clutch.capacity
  - brake -> clutch.torque2

report: {engine: clutch.speed1, load: clutch.speed2}
