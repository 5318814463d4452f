time: {step: 0.05, stop: 20.5}
blocks:
  o:
    type: ODE
    equations: {r': v, v': -4 * pi^2 * r / norm(r)^3}
    initial: {r: [0.1, 0], v: [0, 2 * pi * sqrt(19)]}
report: {answer: "o.r[0]"}
