title: Lotka-Volterra populations
time: {step: 0.005, stop: 20}
parameters: {alpha: 1, beta: 0.1, delta: 0.5, gamma: 1.2}
blocks:
  populations: {type: Integrator, initial: [10, 5]}
  meetings: {type: Product}
  alone: {type: Gain, gain: [alpha, -gamma]}
  together: {type: Gain, gain: [-beta, delta]}
  growth: {type: Sum}
connections:
  - populations[0] -> meetings.in1
  - populations[1] -> meetings.in2
  - populations -> alone
  - meetings -> together
  - alone -> growth.in1
  - together -> growth.in2
  - growth -> populations
record: ["populations[0]", "populations[1]"]
