time: {step: 2e-3, stop: 0.3}
blocks:
  c:
    type: ODE
    equations:
      p': 1.4e9 / (2e-5 + 1e-3 * x) * (2e-7 * sign(1e7 - p) * sqrt(abs(1e7 - p)) - 1e-3 * v)
      v': (p * 1e-3 - 5e4 * x - 500 * v) / 20
      x': v
report: {answer: c.x}
