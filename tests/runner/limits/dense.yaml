# Small diagrams that between them hold the keys which the bundled ones use seldom. Each runs as it is.

- diagram: |
    time: {step: 0.1, stop: 1}
    parameters: {k: {default: 2, unit: s, description: A time., minimum: 0, above: 0, maximum: 9, below: 10}}
    blocks:
      u: {type: Ramp, slope: [1, 2]}
      m:
        type: StateMachine
        period: 0.2
        inputs: [v]
        outputs: {y: [0, 0], z: k}
        from_any: {c: "v[1] > k"}
        states:
          a: {set: {y: v}, to: {b: after(0.2)}}
          b: {enter: {z: "v[0]"}, to: {a: "lasted(v[0] > 0.1, 0.2)"}}
          c: {}
    connections: [u -> m]
    report: {y: m.y}

- diagram: |
    time: {step: 0.1, stop: 1, solver: rk4}
    parameters: {n: 8, rates: [1, 2, 3, 4, 5, 6, 7, 8]}
    blocks:
      u: {type: Constant, value: [1, 2]}
      open: {type: Pulse, period: 0.4}
      many: {type: part.yaml, copies: n, shared: [v], rate: "rates[index]"}
      few: {type: Gain, copies: 2, gain: 1 + index}
    connections: [u -> many.v, open -> many.go, "many.y[1:3] -> few"]
    record: ["many.y[-1][0]"]
    report: {y: few}
  files:
    part.yaml: |
      inputs: [v, go]
      outputs: {y: lag.x}
      parameters: {rate: {above: 0, unit: 1/s}}
      blocks:
        gate: {type: Enable, states: reset, initial: {y: 1}}
        lag: {type: ODE, inputs: [v], equations: {x': rate * (v - x)}}
      connections: [go -> gate, v -> lag]

- diagram: |
    time: {step: 0.1, stop: 1, solver: auto, tolerance: 1.0e-5}
    blocks:
      ball:
        type: ODE
        equations: {h': v, v': -9}
        initial: {h: 1}
        events: [{when: h < 0, set: {h: 0, v: -0.5 * v}}]
      wall: {type: HardStop, lower: 0.2, upper: 0.9, stiffness: 10, damping: 1}
      pwm: {type: PWM, period: 0.25}
    connections: ["ball.h -> wall.position, pwm", ball.v -> wall.velocity]
    report: {h: ball.h}

- diagram: |
    time: {step: 0.1, stop: 1, solver: euler}
    blocks:
      u: {type: Clock}
      ekf:
        type: ExtendedKalmanFilter
        period: 0.1
        inputs: [a]
        equations: {p': v, v': a}
        measurements: {seen: p}
        initial: {p: 0, v: 1}
        initial_covariance: {p: 2}
        Q: {v: 0.1}
        R: {seen: 1}
        angles: [seen]
        discrete: false
      m: {type: Expression, inputs: [P], value: "solve(P + eye(2), outer([1, 2], P[0])) @ inv(P)"}
      held: {type: UnitDelay, initial: [[1, 2], [3, 4]]}
    connections: ["u -> ekf.a, ekf.seen", ekf.covariance -> m, m -> held]
    report: {m: held, corner: "m[0][1]"}

- diagram: |
    time: {step: 0.1, stop: 1, solver: heun}
    parameters:
      motor: {R: 2, L: 0.5, inner: {tau: motor.L / motor.R}}
      more: {from: more.yaml}
      curve: {from: curve.csv, layout: columns}
      grid: {from: grid.csv, layout: grid}
    blocks:
      u: {type: Clock}
      fir: {type: FIR, coefficients: {from: curve.csv, take: y}, initial_input: more.deep.a}
      plane: {type: LookupND, breakpoints: [grid.rows, curve.x], values: {from: curve.csv, take: [x, y]}, extrapolate: true}
      lag: {type: TransferFunction, num: {from: more.yaml, take: deep.a}, den: [motor.inner.tau, 1]}
    connections: ["u -> fir, plane.in1, lag", fir -> plane.in2]
    report: {y: plane}
  files:
    more.yaml: "{k: 2, deep: {a: 3 * k}}"
    curve.csv: "x,y\n0,1\n1,3\n"
    grid.csv: ",0,1\n0,1,2\n1,3,4\n"

- diagram: |
    time: {step: 0.1, stop: 1}
    blocks:
      u: {type: Ramp, slope: 2}
      root: {type: AlgebraicConstraint, initial: 1}
      rest: {type: Expression, inputs: [u, r], value: r^3 + r - u}
      clutch: {type: Clutch, inertia1: 1, inertia2: 2, damping1: 0.1, static_ratio: 1.2, initial_speed1: 3}
      cell: {type: Battery, amp_hours: 1, voltage: [10, 12], resistance: 0.1, initial: 0.9}
    connections: ["u -> rest.u, clutch.capacity, cell", root -> rest.r, rest -> root]
    report: {root: root}

- diagram: |
    time: {step: 0.01, stop: 0.1, solver: euler}
    blocks:
      at: {type: Waypoints, waypoints: [[0, 0, 1], [3, 0, 2]], speed: 1, acceleration: 1, dwell: 1}
      sea: {type: Waves, height: 1, period: 6, direction: 1, spectrum: jonswap, components: 3}
      bed: {type: Seabed, depth: 9, slope: [0.1, 0]}
      cable: {type: Tether, length: 5, diameter: 0.01, mass_per_length: 0.1, segments: 2, initial_end: [0, 0, 1]}
    connections: ["at.setpoint -> sea.position, bed, cable.position", sea.current -> cable.current]
    report: {pull: cable.pull}
