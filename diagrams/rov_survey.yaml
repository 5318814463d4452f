title: A BlueROV2 surveys the seabed, steering by its own estimate
description: >
  The estimator is LeastSquares, BeamKalman, BeamsNet, SNMNN, VelocityNet or INS.
  The controller is PID, AFC, ANN, NNPID, ANFIS or ModelTracker. Thrusters 5 to 8 are the vertical ones.
time: {step: 0.01, stop: 300, record_every: 0.1}
parameters:
  estimator: LeastSquares
  controller: PID
  current: 0.15
  failed_thruster: 0
  fails_at: 60
  waypoints: [[0, 0, 0], [0, 0, 5], [0, 20, 5], [4, 20, 5], [4, 0, 5], [8, 0, 5], [8, 20, 5], [12, 20, 5], [12, 0, 5]]

blocks:
  sea: {type: Current, speed: current, beta: 30 * deg, wander: [0.03, 0.03, 0.005], shear: 0.02, period: 0.1}
  rov: {type: ROV, preset: bluerov2_heavy}
  sensors: {type: parts/bluerov2_sensors.yaml}
  estimate: {type: parts/estimators/$estimator.yaml}
  pilot: {type: parts/bluerov2_pilot.yaml, controller: $controller, waypoints: waypoints}
  drive: {type: parts/bluerov2_drive.yaml, failed_thruster: failed_thruster, fails_at: fails_at}
  path: {type: PathError, waypoints: waypoints, radius: 1.5, period: 0.1}
  drift: {type: Expression, inputs: [estimate, truth], value: norm(estimate - truth)}

connections:
  - sea -> rov.current
  - rov.position[2] -> sea.depth
  - rov -> sensors, path
  - sensors -> estimate
  - estimate -> pilot
  - pilot -> drive
  - drive -> rov
  - estimate.position -> drift.estimate
  - rov.position -> drift.truth

record: [rov.position, estimate.position, rov.velocity, estimate.velocity, rov.attitude, drive.thrust, path.distance, drift]
report: {progress: path.progress, path_error: path.rms, largest_path_error: path.largest, final_drift: drift}

scope:
  plots:
    - [rov.velocity]
    - [path.distance, drift]
    - ["drive.thrust[0:4]"]
  track:
    - ["rov.position[1]", "rov.position[0]"]
    - ["pilot.reference.setpoint[1]", "pilot.reference.setpoint[0]"]
  vehicle: {position: rov.position, attitude: rov.quaternion, reference: pilot.reference.setpoint, current: sea}
  choices:
    estimator: [LeastSquares, BeamKalman, BeamsNet, SNMNN, VelocityNet, INS]
    controller: [PID, AFC, ANN, NNPID, ANFIS, ModelTracker]
  sliders: {current: [0, 0.5], failed_thruster: [0, 8, 1], fails_at: [0, 300, 1]}
  speed: 10
