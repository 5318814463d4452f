"""What a block shows of itself: its equation or its main values, as they are written."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..document.level import Element

MINUS, TIMES = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}"
_MOST_LINES = 6
_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SIGNS = {"+": "+", "-": MINUS, "*": TIMES, "/": "÷"}
_TEMPLATES: Mapping[str, tuple[str, ...]] = {
    "Constant": ("{value}",),
    "Gain": (TIMES + " {gain}",),
    "Step": ("{before} → {after} at {at} s",),
    "Sine": ("{frequency} Hz",),
    "Ramp": ("{slope} a second",),
    "Expression": ("{value}",),
    "Saturation": ("{lower} … {upper}",),
    "DeadZone": ("{lower} … {upper}",),
    "Delay": ("{by} s",),
    "LowPass": ("{cutoff} Hz",),
    "HighPass": ("{cutoff} Hz",),
    "Notch": ("{frequency} Hz",),
    "Compare": ("{operator} {to}",),
    "Logic": ("{operator}",),
    "Selector": ("{indices}",),
    "Abs": ("|u|",),
    "Replay": ("{file}",),
    "PID": ("P {kp}  I {ki}  D {kd}",),
    "ContinuousPID": ("P {kp}  I {ki}  D {kd}",),
}
_FRACTIONS = {"Integrator": ("1", "s"), "UnitDelay": ("1", "z")}


class Face(NamedTuple):
    lines: tuple[str, ...] = ()
    is_fraction: bool = False
    """Whether the two lines are a numerator and a denominator."""
    mistake: str = ""

    @property
    def rows(self) -> int:
        return len(self.lines)


def written(value: Any) -> str:
    if isinstance(value, list):
        is_matrix = bool(value) and isinstance(value[0], list)
        return f"[{len(value)} {TIMES} {len(value[0])}]" if is_matrix else f"[{', '.join(map(written, value))}]"
    if value is None:
        return "?"
    return f"{value:.6g}" if isinstance(value, float) else " ".join(str(value).split())


def _term(coefficient: Any) -> tuple[bool, str]:
    """Whether it is negative, and its size."""
    if isinstance(coefficient, int | float):
        return coefficient < 0, written(abs(coefficient))
    text = written(coefficient)
    return False, text if text.isidentifier() else f"({text})"


def polynomial(coefficients: Any, variable: str) -> str:
    if not isinstance(coefficients, list):
        return written(coefficients)
    text = ""
    for power, coefficient in zip(reversed(range(len(coefficients))), coefficients, strict=True):
        is_negative, size = _term(coefficient)
        letter = variable * (power > 0) + str(power).translate(_POWERS) * (power > 1)
        if size != "0":
            term = letter if size == "1" and letter else f"{size} {letter}".rstrip()
            text += (f" {MINUS if is_negative else '+'} " if text else MINUS * is_negative) + term
    return text or "0"


def _factors(roots: Any, variable: str) -> str:
    terms = map(_term, roots if isinstance(roots, list) else [roots])
    return "".join(
        variable if size == "0" else f"({variable} {'+' if is_left else MINUS} {size})" for is_left, size in terms
    )


def _values(element: Element) -> dict[str, Any]:
    fields = element.kind.model_fields if element.kind else {}
    usual = {
        name: "?" if each.is_required() else each.get_default(call_default_factory=True)
        for name, each in fields.items()
    }
    return usual | element.values


def _is_built_in(element: Element) -> bool:
    return element.kind is not None and element.kind.__module__.startswith("seablocks.")


def _lines(element: Element) -> Face:
    values = _values(element)
    variable = "z" if values.get("period") else "s"
    match element.type if _is_built_in(element) else "":
        case "TransferFunction":
            return Face((polynomial(values["num"], variable), polynomial(values["den"], variable)), True)
        case "ZeroPoleGain":
            gain, zeros = _term(values["gain"]), _factors(values["zeros"], variable)
            above = MINUS * gain[0] + (zeros if gain[1] == "1" and zeros else f"{gain[1]} {zeros}".rstrip())
            return Face((above, _factors(values["poles"], variable) or "1"), True)
        case "LeadLag":
            above, below = (polynomial([values[key], 1], "s") for key in ("lead", "lag"))
            return Face((above if values["gain"] == 1 else f"{written(values['gain'])} ({above})", below), True)
        case "ODE" if isinstance(values["equations"], dict):
            return Face(tuple(f"{name} = {written(each)}" for name, each in values["equations"].items()))
        case "StateMachine" if isinstance(values["states"], dict):
            return Face(tuple(values["states"]))
        case "Compare" if values["to"] is None:
            return Face((written(values["operator"]),))
        case name if name in _FRACTIONS:
            return Face(_FRACTIONS[name], True)
        case name if name in _TEMPLATES:
            return Face(
                tuple(each.format(**{key: written(values[key]) for key in values}) for each in _TEMPLATES[name])
            )
    return Face((written(values["preset"]),) if values.get("preset") else ())


def face_of(element: Element) -> Face:
    face = _lines(element)
    lines = face.lines if len(face.lines) <= _MOST_LINES else (*face.lines[: _MOST_LINES - 1], "…")
    count = len(element.mistakes)
    return Face(lines, face.is_fraction, f"{count} mistake{'s' * (count > 1)}" if count else "")


def input_labels(element: Element) -> dict[str, str]:
    """The signs of a sum, or the operators of a product."""
    key = {"Sum": "signs", "Product": "operators", "Divide": "operators"}.get(element.type)
    signs = getattr(element.block, key, "") if key and _is_built_in(element) else ""
    return {port: _SIGNS[sign] for port, sign in zip(element.inputs, signs, strict=False)}
