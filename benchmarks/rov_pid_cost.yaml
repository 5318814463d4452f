title: Reference workload - an ROV under PID control in a current, with a cost
time: {step: 0.01, stop: 200, solver: rk4, record_every: 0.1}

parameters:
  speed: 0.2

blocks:
  current: {type: Current, speed: speed, alpha: 0.3, beta: 0.5}
  rov:
    type: ROV
    mass: 113.2
    inertia: [6.1, 5.98, 5.517]
    added_mass: [21.14, 51.70, 92.45, 3.62, 2.64, 2.30]
    linear_damping: [253, 1029, 1029, 97.78, 142.22, 71.11]
    quadratic_damping: [423.8, 747.8, 735.0, 99.7, 126.8, 62.3]
    center_of_buoyancy: [0, 0, -0.048]
  goal: {type: Constant, value: [20, 10, 20]}
  heading: {type: Constant, value: 0.5}
  position_loop: {type: PID, kp: [300, 600, 600], ki: [20, 40, 40], kd: [100, 100, 100], lower: -500, upper: 500}
  heading_loop: {type: PID, kp: 60, ki: 5, kd: 10, lower: -50, upper: 50, wrap: true}
  to_body: {type: ToBody}
  # The C program holds the force in the body frame through each step. Without this, it would turn with the vehicle.
  thrust: {type: ZeroOrderHold}
  no_tilt: {type: Constant, value: [0, 0]}
  force: {type: Mux, count: 3}
  miss:
    type: Expression
    inputs: [goal, position, heading, yaw]
    value: sum((goal - position)^2) + (heading - yaw)^2
  cost: {type: DiscreteIntegrator}

connections:
  - goal -> position_loop.setpoint
  - rov.position -> position_loop.measurement
  - heading -> heading_loop.setpoint
  - rov.attitude[2] -> heading_loop.measurement
  - position_loop -> to_body.vector
  - rov.quaternion -> to_body.quaternion
  - to_body -> thrust
  - thrust -> force.in1
  - no_tilt -> force.in2
  - heading_loop -> force.in3
  - force -> rov.force
  - current -> rov.current
  - goal -> miss.goal
  - rov.position -> miss.position
  - heading -> miss.heading
  - rov.attitude[2] -> miss.yaw
  - miss -> cost

record: [rov.position]
report:
  cost: cost
