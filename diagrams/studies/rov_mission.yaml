# Does the mission succeed in any moderate sea? The mean of `completed` is the share of the runs that do.
diagram: rov_mission
runs: 200
seed: 1
vary:
  wave_height: {uniform: [0.2, 1.5]}
  wave_period: {uniform: [4, 9]}
  wave_direction: {uniform: [-pi, pi]}
  current: {uniform: [0, 0.3]}
  current_direction: {uniform: [-pi, pi]}
worst: altitude_error
