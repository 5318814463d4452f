title: Depth hold
time: {step: 0.01, stop: 60}
parameters: {depth: 5, kp: 400}

blocks:
  target: {type: Step, at: 1, after: depth}
  pid: {type: PID, kp: kp, ki: kp / 10, lower: -500, upper: 500, period: 0.1}
  force: {type: Gain, gain: [0, 0, 1, 0, 0, 0]}
  rov: {type: ROV, preset: rrc_rov_ii}

connections:
  - target -> pid.setpoint
  - rov.position[2] -> pid.measurement
  - pid -> force
  - force -> rov.force

record: [target, rov.position]
report: {final_depth: "rov.position[2]"}
