# Try: seablocks run subsystem.yaml --set slow.top_speed=1 --plot servos.png
title: Two servos
description: One subsystem file, used twice with different parameters.

time: {step: 0.005, stop: 2}

blocks:
  command: {type: Step, at: 0.5, after: 90 * deg}
  fast: {type: parts/servo.yaml, top_speed: 6}
  slow: {type: parts/servo.yaml, top_speed: 0.5}

connections:
  - command -> fast, slow

record: [command, fast, slow, fast.speed]    # a dot reaches inside
report: {fast: fast, slow: slow}
