# Does the survey succeed in any moderate sea? The mean of `completed` is the share of the runs that do.
diagram: auv_survey
runs: 200
seed: 1
vary:
  wave_height: {uniform: [0.2, 2]}
  wave_period: {uniform: [5, 10]}
  wave_direction: {uniform: [-pi, pi]}
  current: {uniform: [0, 0.7]}
  current_direction: {uniform: [-pi, pi]}
worst: path_error
