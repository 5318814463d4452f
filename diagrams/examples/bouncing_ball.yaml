# Try: seablocks run bouncing_ball.yaml --set restitution=0.5 --effort
title: Bouncing ball
description: Events, each at its true moment, until the ball comes to rest.

time: {step: 0.01, stop: 15}
parameters: {restitution: 0.8}

blocks:
  ball:
    type: ODE
    equations: {height': speed, speed': -9.81}
    initial: {height: 10}
    events:
      - {when: height < 0, set: {height: 0, speed: -restitution * speed}}

report: {height: ball.height}
