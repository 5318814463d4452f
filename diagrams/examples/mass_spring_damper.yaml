# Try: seablocks run mass_spring_damper.yaml --set damping=4 --plot response.png
title: Mass, spring and damper
description: "Start here: blocks, wires and parameters, for m x'' + c x' + k x = F."

time: {step: 0.01, stop: 20}                       # in seconds
parameters: {mass: 1, damping: 0.8, stiffness: 4}  # what --set can change

blocks:                                            # `seablocks blocks Step` explains a type
  push: {type: Step, at: 1, after: 2}
  net_force: {type: Sum, signs: "+--"}
  acceleration: {type: Gain, gain: 1 / mass}       # any number may be an expression
  velocity: {type: Integrator}
  position: {type: Integrator}
  damper: {type: Gain, gain: damping}
  spring: {type: Gain, gain: stiffness}

connections:                                       # source -> target, target
  - push -> net_force.in1
  - damper -> net_force.in2
  - spring -> net_force.in3
  - net_force -> acceleration
  - acceleration -> velocity
  - velocity -> position, damper
  - position -> spring

record: [push, position, velocity]                 # what a plot or a saved table holds
report: {final_position: position}                 # printed, as it is at the stop time
