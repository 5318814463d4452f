time: {step: 5, stop: 600}
blocks:
  heater: {type: Relay, switch_on: 21, switch_off: 19, on_value: 10, off_value: 30}
  room: {type: ODE, inputs: [u], equations: {T': (u - T) / 100}, initial: {T: 15}}
connections: [room -> heater, heater -> room]
report: {answer: room.T}
