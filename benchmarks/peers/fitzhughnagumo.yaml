title: FitzHugh-Nagumo neuron
time: {step: 0.02, stop: 200}
parameters: {a: 0.7, b: 0.8, tau: 12.5, stimulus: 0.5}
blocks:
  neuron:
    type: ODE
    equations:
      v': v - v^3 / 3 - w + stimulus
      w': (v + a - b * w) / tau
record: [neuron.v, neuron.w]
