description: A recurrent network that was trained through the plant.
inputs: [setpoint, velocity, acceleration, measurement, quaternion]
outputs: {force: force}

# The weights come from `seablocks train network_controller`.
blocks:
  error: {type: Expression, inputs: [setpoint, measurement], value: setpoint - measurement}
  body_error: {type: ToBody}
  body_velocity: {type: ToBody}
  body_acceleration: {type: ToBody}
  law: {type: Network, weights: trained_network.safetensors, period: 0.1}
  force: {type: ToWorld}

connections:
  - setpoint -> error.setpoint
  - measurement -> error.measurement
  - error -> body_error.vector
  - velocity -> body_velocity.vector
  - acceleration -> body_acceleration.vector
  - quaternion -> body_error.quaternion, body_velocity.quaternion, body_acceleration.quaternion, force.quaternion
  - body_error -> law.in1
  - body_velocity -> law.in2
  - body_acceleration -> law.in3
  - law -> force.vector
