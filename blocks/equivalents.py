"""What to use for the blocks that Simulink calls something else, where the nearest spelling would lead astray."""

from collections.abc import Collection

from ..common.suggest import suggestion

_ADVICE = {
    "Transport Delay": "Use Delay, with the seconds as `by`.",
    "Variable Transport Delay, Variable Time Delay, Variable Integer Delay": (
        "Use VariableDelay, whose input `by` is the delay at the present time, in seconds."
    ),
    "Integer Delay": "Use Delay on a sampled signal, with `by` as so many periods.",
    "Memory": "Use UnitDelay.",
    "Rate Transition, ZOH": "Use ZeroOrderHold, with the new `period`, or wire the two rates directly.",
    "Sample and Hold": "Use a subsystem with a Trigger, or ZeroOrderHold for even times.",
    "Transfer Fcn": "Use TransferFunction.",
    "Discrete Transfer Fcn": "Use TransferFunction with a `period`.",
    "Discrete Filter": "Use TransferFunction with a `period`, and pad num or den at the end to the same length.",
    "Discrete FIR Filter, Discrete FIR, FIR Filter": "Use FIR.",
    "Zero-Pole": "Use ZeroPoleGain.",
    "Discrete Zero-Pole": "Use ZeroPoleGain with a `period`.",
    "Discrete State-Space": "Use StateSpace with a `period`.",
    "Discrete-Time Integrator, Accumulator": "Use DiscreteIntegrator.",
    "Integrator Limited": "Use Integrator, with `lower` and `upper`.",
    "Second-Order Integrator, Integrator Second-Order": "Use two Integrators, or an ODE.",
    "Discrete Derivative": "Use Derivative with a `period`.",
    "Difference": "Use FIR, with `coefficients: [1, -1]`.",
    "PID Controller": "Use ContinuousPID, or PID for a sampled one.",
    "Discrete PID Controller": "Use PID.",
    "Sine Wave": "Use Sine, whose frequency is in Hz.",
    "Pulse Generator, Discrete Pulse Generator": "Use Pulse.",
    "Signal Generator": "Use Sine or Pulse, or Table with `repeat: true`.",
    "Chirp Signal": "Use Chirp.",
    "Digital Clock": "Use Clock and a ZeroOrderHold.",
    "Repeating Sequence, Repeating Sequence Stair": "Use Table, with `repeat: true`.",
    "Signal Builder, Signal Editor": "Use Table.",
    "From Workspace, From File, From Spreadsheet": "Use Replay for a file, or Table for a few points.",
    "Random Number": "Use Noise, whose `std` is the root of the variance.",
    "Band-Limited White Noise": "Use Noise, with `density` as the root of the noise power.",
    "Uniform Random Number": "Use UniformNoise.",
    "Ground": "Use Constant, with `value: 0`.",
    "Add, Subtract": "Use Sum, with its `signs`.",
    "Unary Minus": "Use Gain, with `gain: -1`.",
    "Slider Gain": "Use Gain, and a slider in the `scope` section.",
    "MinMax": "Use Min or Max.",
    "Fcn, Math, Math Function, Trigonometry, Trigonometric Function, Sqrt, Rounding, Rounding Function, Bias, "
    "Polynomial, Sum of Elements, Product of Elements, Matrix Multiply, Saturation Dynamic, If": "Use Expression.",
    "MATLAB Function, Interpreted MATLAB Function, S-Function": "Use Expression, ODE or your own block in Python.",
    "Signum": "Use Sign.",
    "Saturate": "Use Saturation.",
    "Relational Operator, Compare To Constant, Compare To Zero": "Use Compare.",
    "Logical Operator": "Use Logic.",
    "Manual Switch": "Use Switch, with a Constant at `control`.",
    "Coulomb & Viscous Friction, Coulomb and Viscous Friction": "Use Friction.",
    "Lookup Table, 1-D Lookup Table, Lookup 1D": "Use Lookup.",
    "2-D Lookup Table": "Use Lookup2D.",
    "n-D Lookup Table": "Use LookupND.",
    "Vector Concatenate, Concatenate, Bus Creator": "Use Mux.",
    "Bus Selector": "Use Selector, or an index in the wire, as in `source[2] -> target`.",
    "Chart, Stateflow": "Use StateMachine.",
    "Stop Simulation": "Use Stop.",
    "Check Static Range": "Use CheckRange.",
    "Scope, To Workspace, To File, XY Graph": "No block is needed: list the signal under `record`.",
    "Display": "No block is needed: list the signal under `report`.",
    "Terminator": "No block is needed: an output may be left unconnected.",
    "Goto, From": "No block is needed: a wire can name any signal, as in `nav.dvl -> target`.",
    "Data Type Conversion": "No block is needed: every signal is a float64.",
    "Inport, In1, Outport, Out1": "List a subsystem's ports under `inputs` and `outputs`.",
    "Subsystem, Model, Model Reference": "Give the subsystem's file as the type, as in `type: cruise.yaml`.",
    "Enabled Subsystem, Enable Port": "Put an Enable in the subsystem's file.",
    "Triggered Subsystem, Trigger Port": "Put a Trigger in the subsystem's file.",
}


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def type_suggestion(name: str, known: Collection[str]) -> str:
    """The likely fix for a block type that is not known."""
    if _letters(name) not in map(_letters, known):
        for names, advice in _ADVICE.items():
            if _letters(name) in map(_letters, names.split(",")):
                return advice
    return suggestion(name, known)
