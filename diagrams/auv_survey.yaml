title: A REMUS 100 follows waypoints in three dimensions, in a current and under waves
description: It steers by its true position. The run ends at the last waypoint.
time: {step: 0.05, stop: 700, record_every: 0.5}
parameters:
  current: 0.4
  current_direction: 60 * deg
  wave_height: 1
  wave_period: 7
  wave_direction: 0
  propeller: 1300 * rpm
  waypoints:
    [[0, 0, 2], [120, 0, 15], [300, 0, 24], [300, 90, 28], [0, 90, 16], [0, 180, 20], [200, 180, 28], [360, 180, 3]]

blocks:
  sea: {type: Current, speed: current, beta: current_direction, wander: [0.03, 0.03, 0], shear: 0.01, period: 0.5}
  waves: {type: Waves, height: wave_height, period: wave_period, direction: wave_direction, components: 16}
  seabed: {type: Seabed, depth: 22, slope: [0.04, 0.04]}
  auv: {type: AUV, preset: remus100, initial_position: "waypoints[0]"}
  guide: {type: LineOfSight, waypoints: waypoints, lookahead: 15, radius: 18, ki: 0.05, period: 0.1}
  steer: {type: PID, kp: 1.5, kd: 1, lower: -15 * deg, upper: 15 * deg, wrap: true, period: 0.1}
  dive: {type: PID, kp: 0.1, ki: 0.005, lower: -25 * deg, upper: 25 * deg, period: 0.1}
  nose_down: {type: Gain, gain: -1}
  trim: {type: PID, kp: 2, ki: 0.1, kd: 1.5, lower: -15 * deg, upper: 15 * deg, period: 0.1}
  throttle: {type: Constant, value: propeller}
  path: {type: PathError, waypoints: waypoints, radius: 20, period: 0.5}
  completed: {type: Expression, inputs: [done, progress, rms], value: done and progress == 1 and rms < 5}
  end: {type: Stop}
  clock: {type: Clock}

connections:
  - auv.position[2] -> sea.depth, dive.measurement
  - sea -> waves.current
  - auv -> waves, seabed, guide, path
  - waves -> auv
  - guide.heading -> steer.setpoint
  - auv.attitude[2] -> steer.measurement
  - steer -> auv.rudder
  - guide.depth -> dive.setpoint
  - dive -> trim.setpoint
  - auv.attitude[1] -> nose_down
  - nose_down -> trim.measurement
  - trim -> auv.stern_planes
  - throttle -> auv.propeller
  - guide.done -> completed.done, end
  - path -> completed

record: [auv.position, auv.quaternion, auv.velocity, guide, steer, trim, seabed, waves.surface, path.distance]
report: {completed: completed, duration: clock, path_error: path.rms, largest_path_error: path.largest}

scope:
  plots:
    - ["auv.position[2]", guide.depth, seabed.depth]
    - [guide.cross_track]
    - [steer, trim]
  sliders: {current: [0, 1], wave_height: [0, 3], propeller: [80, 160]}
  speed: 20
