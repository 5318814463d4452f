title: Stirred tank with two reactions in series
time: {step: 0.01, stop: 20}
parameters: {R: 8.314, heat_capacity: 1000 * 4.184, cooling: 1000 * 0.1 / 0.1}
blocks:
  tank:
    type: ODE
    equations:
      a': 2 + sin(0.5 * t) - a - first
      b': first - second - b
      T': feed - T + (5e4 * first + 5.2e4 * second - cooling * (T - 280)) / heat_capacity
      first: 1e4 * exp(-5e4 / (R * T)) * a
      second: 1e3 * exp(-5.5e4 / (R * T)) * b
      feed: 280 * (1 - 0.8 * exp(-0.6 * t))
    initial: {a: 1, T: 300}
record: [tank.a, tank.b, tank.T]
