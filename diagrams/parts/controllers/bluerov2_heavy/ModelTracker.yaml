description: Feed-forward from a model, with an observer for the current.
inputs: [setpoint, velocity, acceleration, measurement, quaternion]
outputs: {force: law}

blocks:
  law:
    type: ModelTracker
    preset: bluerov2_heavy
    lower: -70
    upper: 70
    thruster_lag: 0.076
    noise: 0.01
    current_drift: 0.05
    current_sigma: 0.3

connections: [setpoint -> law, velocity -> law, acceleration -> law, measurement -> law, quaternion -> law]
