title: Step response of five poles and their residues
time: {step: 0.01, stop: 100}
blocks:
  step: {type: Step, at: 5}
  # A residue r at p, with its conjugate, is (2 Re r s - 2 Re(r conj p)) / (s^2 - 2 Re p s + |p|^2).
  real: {type: TransferFunction, num: -0.2, den: [1, 0.3]}
  slow: {type: TransferFunction, num: 0.16, den: [1, 0.1, 0.05^2 + 0.4^2]}
  fast: {type: TransferFunction, num: [0.6, 0.06], den: [1, 0.2, 0.1^2 + 2^2]}
  response: {type: Sum, signs: "+++"}
connections:
  - step -> real, slow, fast
  - real -> response.in1
  - slow -> response.in2
  - fast -> response.in3
record: [response]
