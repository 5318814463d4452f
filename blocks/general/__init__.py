"""Blocks for any field."""

TYPES = {
    "sources": ("Constant", "Clock", "Step", "Sine"),
    "noise": ("Noise", "UniformNoise", "GaussMarkov"),
    "replay": ("Replay",),
    "arithmetic": ("Gain", "Sum", "Expression"),
    "routing": ("Mux",),
    "nonlinear": ("Saturation",),
    "linear_systems": ("Integrator", "TransferFunction", "StateSpace"),
    "delays": ("UnitDelay", "ZeroOrderHold", "Delay"),
    "ode": ("ODE",),
    "pid": ("PID",),
    "continuous_pid": ("ContinuousPID",),
    "lqr": ("LQR",),
    "frames": ("ToBody", "ToWorld"),
    "metrics": ("RMSE", "MAE", "R2", "VAF"),
}
