# Try: seablocks trim own_block.yaml --hold tank=2 --free flow
title: A tank of your own
description: A block written in Python, which is compiled like any other.

python: [tank.py]    # each block class in it becomes a type
time: {step: 0.1, stop: 600}
parameters: {flow: 0.04}

blocks:
  pump: {type: Constant, value: flow}
  tank: {type: Tank, area: 1, outlet: 0.01, initial: 0.1}

connections:
  - pump -> tank

report: {level: tank}
