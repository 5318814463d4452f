"""Blocks for any field."""

TYPES = {
    "sources": ("Constant", "Clock", "Step", "Sine", "Noise"),
    "replay": ("Replay",),
    "arithmetic": ("Gain", "Sum", "Expression"),
    "routing": ("Mux",),
    "nonlinear": ("Saturation",),
    "linear_systems": ("Integrator", "TransferFunction", "StateSpace"),
    "delays": ("UnitDelay", "ZeroOrderHold", "Delay"),
    "pid": ("PID",),
    "frames": ("ToBody", "ToWorld"),
    "metrics": ("RMSE", "MAE", "R2", "VAF"),
}
