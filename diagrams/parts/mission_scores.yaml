description: >
  Judges rov_mission by the truth, and ends its run. To be completed, the vehicle must survey, hold, survey again and
  come up, with an RMS error of altitude under 0.3 m, and never come within 0.5 m of the seabed.
inputs: [state, surveying, altitude, surface, position]
outputs: {completed: completed, altitude_error: error}
parameters: {wanted: 2}

blocks:
  judge:
    type: StateMachine
    inputs: [mode, altitude, under]
    outputs: {passed: 0}
    from_any: {failed: altitude < 0.5}
    states:
      started: {to: {held: mode == 3}}
      held: {to: {resumed: mode == 2}}
      resumed: {to: {passed: mode == 6 and under < 0.5}}
      passed: {set: {passed: 1}}
      failed: {}
  under: {type: Expression, inputs: [position, surface], value: "position[2] - surface"}
  surveyed: {type: Expression, inputs: [surveying], value: wanted if surveying else nan}
  error: {type: RMSE}
  completed: {type: Expression, inputs: [passed, error], value: error < 0.3 if passed else 0}
  is_over: {type: Expression, inputs: [state], value: state == 6}
  end: {type: Stop}
  clock: {type: Clock}

connections:
  - state -> judge.mode, is_over
  - altitude -> judge.altitude, error.truth
  - position -> under
  - surface -> under
  - under -> judge.under
  - surveying -> surveyed
  - surveyed -> error.estimate
  - judge.passed -> completed.passed
  - error -> completed.error
  - is_over -> end
