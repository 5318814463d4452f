# Try: seablocks linearize dc_motor.yaml --loop pid --plot margins.png
#      seablocks tune dc_motor.yaml --minimize cost --over "kp=[0.01, 5]" --over "ki=[0.1, 500]"
title: DC motor with PID
description: A sampled controller with limits holds a motor's speed against a load.

time: {step: 0.0005, stop: 1}
parameters:
  kp: 0.1
  ki: 2
  resistance: 1.2      # ohm
  inductance: 0.004    # H
  constant: 0.05       # N m/A, which is also V s/rad
  inertia: 2e-4        # kg m^2
  friction: 1e-4       # N m s/rad

blocks:
  target: {type: Step, at: 0.05, after: 200}
  load: {type: Step, at: 0.5, after: 0.1}
  pid: {type: PID, kp: kp, ki: ki, kd: 1e-4, lower: -24, upper: 24, period: 0.005}
  motor:
    type: ODE          # a name with a prime is a state, and an output
    inputs: [voltage, load]
    equations:
      current': (voltage - resistance * current - constant * speed) / inductance
      speed': (constant * current - friction * speed - load) / inertia
  error: {type: RMSE}

connections:
  - target -> pid.setpoint, error.truth
  - motor.speed -> pid.measurement, error.estimate
  - pid -> motor.voltage
  - load -> motor.load

record: [target, motor.speed, motor.current, pid]
report: {final_speed: motor.speed, cost: error}
