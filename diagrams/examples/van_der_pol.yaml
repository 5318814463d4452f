# A large mu makes it stiff. Try: seablocks run van_der_pol.yaml --set mu=1000 --set time.stop=2000 --effort
title: Van der Pol oscillator
description: Differential equations written straight into the file.

time: {step: 0.01, stop: 40}
parameters: {mu: 1}

blocks:
  oscillator:
    type: ODE
    equations:
      x': v
      v': mu * (1 - x^2) * v - x
    initial: {x: 0.1}

# With no `record`, every output is recorded.
report: {x: oscillator.x, v: oscillator.v}
