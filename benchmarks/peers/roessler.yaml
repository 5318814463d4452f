title: Roessler attractor
time: {step: 0.002, stop: 100}
parameters: {a: 0.2, b: 0.2, c: 5.7}
blocks:
  flow:
    type: ODE
    equations:
      x': -y - z
      y': x + a * y
      z': b + z * (x - c)
    initial: {x: 1, y: 1, z: 1}
record: [flow.x, flow.y, flow.z]
