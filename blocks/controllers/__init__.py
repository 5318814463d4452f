"""Controllers that swap for a PID, and scores of how they do."""

TYPES = {
    "afc": ("AFC",),
    "imitation": ("ANN", "ANFIS"),
    "nnpid": ("NNPID",),
    "tracker": ("ModelTracker",),
    "response": ("StepResponse", "Fluctuation", "PathError", "ControlEffort"),
}
