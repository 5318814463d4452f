# A subsystem is a diagram with inputs and outputs, and no time of its own.
title: Servo
inputs: [command]
outputs: {angle: shaft}
parameters: {bandwidth: 10, top_speed: 2}    # defaults, which each use may replace

blocks:
  error: {type: Sum, signs: "+-"}
  drive: {type: Gain, gain: bandwidth}
  speed: {type: Saturation, lower: -top_speed, upper: top_speed}
  shaft: {type: Integrator}

connections:
  - command -> error.in1
  - shaft -> error.in2
  - error -> drive
  - drive -> speed
  - speed -> shaft
