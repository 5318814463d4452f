# Try: seablocks run buck_converter.yaml --set load=1 --effort
title: Buck converter
description: A switch that is faster than the step, under a sampled controller.

# The step suits the controller. The circuit switches five times in each, and feels every edge.
time: {step: 5e-5, stop: 0.05}
parameters: {supply: 12, load: 2, inductance: 100e-6, capacitance: 100e-6}

blocks:
  goal: {type: Constant, value: 5}
  pid: {type: PID, kp: 0.005, ki: 40, lower: 0, upper: 1}
  gate: {type: PWM, period: 1e-5}
  circuit:
    type: ODE
    inputs: [closed]
    equations:
      current': (supply * closed - voltage) / inductance
      voltage': (current - voltage / load) / capacitance

connections:
  - goal -> pid.setpoint
  - circuit.voltage -> pid.measurement
  - pid -> gate
  - gate -> circuit

report: {voltage: circuit.voltage, duty: pid}
