# Try: seablocks run supervisor.yaml --plot supervisor.png
#      seablocks run supervisor.yaml --set heater_power=0
title: Batch supervisor
description: A state machine fills, heats and drains a vessel, and trips if the heater fails.

time: {step: 0.1, stop: 600}
parameters:
  heater_power: 40000  # W
  soak_temperature: 60 # deg C
  soak_time: 120       # s

blocks:
  supervisor:
    type: StateMachine
    period: 1
    inputs: [volume, temperature]
    outputs: {inlet: 0, outlet: 0, heater: 0}      # wherever a state does not say otherwise
    from_any: {tripped: "lasted(temperature > 80, 3)"}
    states:
      fill: {set: {inlet: 1}, to: {heat: volume > 30}}
      heat: {set: {heater: 1}, to: {soak: temperature > soak_temperature, tripped: after(240)}}
      soak:
        set: {heater: "clip(0.5 * (soak_temperature - temperature), 0, 1)"}
        to: {drain: after(soak_time)}
      drain: {set: {outlet: 1}, to: {done: volume < 0.5}}
      done: {}
      tripped: {set: {outlet: 1}}
  vessel:
    type: ODE          # in litres; the steel holds as much heat as 5 litres of water
    inputs: [inlet, outlet, heater]
    equations:
      volume': 0.5 * inlet - 0.05 * volume * outlet
      temperature': (heater_power * heater - (40 + 4186 * 0.5 * inlet) * (temperature - 15)) / (4186 * (volume + 5))
    initial: {temperature: 15}

connections:
  - vessel -> supervisor
  - supervisor -> vessel

record: [supervisor, vessel]
report: {final_state: supervisor.state, volume: vessel.volume}
