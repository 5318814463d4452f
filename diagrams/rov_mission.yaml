title: A tethered BlueROV2 dives through waves, surveys a slope and comes back up
description: >
  It holds while its DVL has no lock, and surfaces when its battery runs low. It steers by its own estimate.
  The tether, the battery and the power drawn are assumed.
# `auto` gives the same report to five digits, but takes three steps a tick to follow each twitch of the slack tether.
time: {step: 0.01, stop: 450, record_every: 0.1, solver: rk4}
parameters:
  wave_height: 0.8
  wave_period: 6
  wave_direction: 40 * deg
  current: 0.15
  current_direction: 70 * deg
  altitude: 2
  charge: 0.245
  outage: [60, 75]

blocks:
  sea: {type: Current, speed: current, beta: current_direction, wander: [0.02, 0.02, 0], period: 0.1}
  waves: {type: Waves, height: wave_height, period: wave_period, direction: wave_direction}
  seabed: {type: Seabed, depth: 10, slope: [0.05, 0.2]}
  rov: {type: ROV, preset: bluerov2_heavy, buoyancy: 135, size: [0.46, 0.58, 0.25]}
  tether:
    type: Tether
    length: 40
    diameter: 0.0076
    mass_per_length: 0.046
    segments: 20
    top: [-6, 4, 0]
    attachment: [-0.15, 0, 0]
  mean_level: {type: Constant, value: 0}
  sensors: {type: parts/bluerov2_sea_sensors.yaml, outage: outage}
  estimate: {type: INS}

  mission:
    type: StateMachine
    period: 0.1
    inputs: [depth, height, locked, left]
    outputs: {powered: 1, surveying: 0, goal: 0}
    states:
      launch: {set: {powered: 0, goal: depth}, to: {dive: after(5)}}
      dive: {set: {goal: depth + 1}, to: {survey: height < altitude + 0.5, surface: left < 0.2 or after(90)}}
      survey:
        set: {surveying: 1, goal: depth + height - altitude if locked else depth}
        to: {surface: left < 0.2, hold: "lasted(not locked, 1)"}
      hold: {enter: {goal: depth}, to: {surface: left < 0.2 or after(60), survey: "lasted(locked, 1)"}}
      surface: {set: {goal: depth - 1}, to: {afloat: depth < 0.5}}
      afloat: {set: {powered: 0}, to: {recovered: after(20)}}
      recovered: {set: {powered: 0}}

  pilot: {type: parts/bluerov2_mission_pilot.yaml}
  drive: {type: parts/bluerov2_drive.yaml}
  power: {type: Expression, inputs: [thrust], value: "40 + sum(abs(thrust) * sqrt(abs(thrust) + 0.01))"}
  battery: {type: Battery, amp_hours: 18, voltage: [13.2, 14.6, 15, 15.6, 16.8], resistance: 0.03, initial: charge}
  scores: {type: parts/mission_scores.yaml, wanted: altitude}

connections:
  - sea -> waves.current, tether.current
  - rov -> waves, seabed, tether, sensors, scores
  - waves -> rov, sensors, scores
  - seabed -> sensors, scores
  - mean_level -> tether.surface
  - tether -> rov
  - sensors -> estimate
  - estimate -> pilot
  - estimate.position[2] -> mission.depth
  - sensors.height -> mission.height
  - sensors.locked -> mission.locked
  - battery.charge -> mission.left
  - mission -> pilot, scores
  - pilot -> drive
  - drive -> rov
  - drive.thrust -> power
  - power -> battery

record: [mission.state, rov.position, rov.quaternion, estimate.position, seabed, waves.surface, tether.tension, tether.nodes, battery]
report:
  completed: scores.completed
  duration: scores.clock
  altitude_error: scores.altitude_error
  charge_left: battery.charge

scope:
  plots:
    - ["rov.position[2]", seabed.depth, waves.surface]
    - [mission.state]
    - [tether.tension]
    - [battery.charge]
  track:
    - ["rov.position[1]", "rov.position[0]"]
    - ["pilot.setpoint[1]", "pilot.setpoint[0]"]
  sliders: {wave_height: [0, 2], current: [0, 0.4], altitude: [1, 5], charge: [0.2, 0.3]}
  speed: 10
