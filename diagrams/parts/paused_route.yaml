description: A reference that runs along waypoints while `going`, and otherwise waits where it is.
inputs: [going]
outputs: {setpoint: route.setpoint, heading: route.heading}
parameters: {waypoints: [[0, 0, 0], [10, 0, 0]], speed: 0.4}

blocks:
  gate: {type: Enable}
  route: {type: Waypoints, waypoints: waypoints, speed: speed, acceleration: 0.15, turn_rate: 0.4, period: 0.1}

connections: [going -> gate]
