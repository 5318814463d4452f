"""Random NumPy programs mean the same in NumPy, in the interpreter and in native code, or are refused."""

from contextlib import suppress
from random import Random

import numpy as np

from seablocks.runner.ir.nodes import ALWAYS, Cells, ancestors, store
from seablocks.runner.ir.operations import PLACES
from seablocks.runner.ir.procedures import Procedure
from seablocks.runner.ir.tracing import Untraceable, as_traced, traced

PROGRAMS, LINES, CASES = 80, 12, 8
NUMBERS = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 10.0, 10.000000000000002, 41.0, 0.1, -0.7, 2.0**53, 1e200, -1e308]
NUMBERS += [1e-200, 5e-324, np.inf, -np.inf, np.nan]
CONSTANTS = ["0", "1", "-1", "2", "10", "0.0", "(-0.0)", "1.0", "(-1.0)", "0.5", "1e300", "True", "False", "np.inf"]
CONSTANTS += ["np.nan", "np.array([0, 1, -2])", "np.array([0.0, -1.0, 0.1])", "np.array([True, False, True])"]
OPERATORS = "+ - * / // % & | ^"
UNARY = (
    "abs negative positive sign floor ceil rint trunc sqrt square isnan isinf isfinite logical_not nan_to_num "
    "sum prod mean any all argmin argmax count_nonzero cumsum cumprod diff flip ravel transpose copy zeros_like "
    "ones_like round nansum diag triu atleast_1d"
)
BINARY = "fmod logical_and logical_or logical_xor heaviside outer append isclose"
EXPRESSIONS = [
    *(f"{{a}} {sign} {{c}}" for sign in f"{OPERATORS} < <= == != > >=".split()),
    *(f"{{c}} {sign} {{a}}" for sign in OPERATORS.split()),
    *(f"np.{name}({{a}})" for name in UNARY.split()),
    *(f"np.{name}({{a}}, {{c}})" for name in BINARY.split()),
    # Which of two zeros is the larger depends on NumPy's processor, so adding False makes them one.
    *(f"np.{name}({{a}}, {{c}}) + False" for name in ("minimum", "maximum", "fmin", "fmax")),
    *("{a}.min() + False", "{a}.max(axis=0) + False", "np.clip({a}, {c}, {d}) + False"),
    *("~{a}", "-{a}", "(1 * {a}) ** 2", "{a}.sum(axis=-1)", "sum({a})", "np.copysign({c}, np.nan_to_num({a}))"),
    *("np.where({a}, {c}, {d})", "np.where({a} > 10, {c}, {d})", "np.select([{a} > 0, {b} > 0], [{c}, {d}])"),
    *("{a}.astype(float)", "{a}.astype(bool)", "np.clip(np.nan_to_num({a}), -50, 50).astype(int)") * 3,
    *("np.full_like({a}, 1.5)", "np.zeros_like({a}, dtype=int)", "np.stack([{a}, {b}])", "np.hstack([{a}, {c}])"),
    *("{a}", "{a}[0]", "{a}[1:]", "{a}[::-1]", "{a}[[2, 0, 1]]", "{a}.T", "{a}[:, None]", "{a}[..., 0]") * 2,
    *("{a}.reshape(-1)", "{a}.flatten()", "np.roll({a}, 1)", "np.tile({a}, 2)[1:4]", "np.split({a}, [1])[1]"),
    *("np.swapaxes({a}, 0, -1)", "np.squeeze({a})", "np.expand_dims({a}, 0)", "({a} > 0) @ ({b} > 0)"),
    "np.clip(np.nan_to_num({a}), -9, 9).astype(int) @ ({b} > 0)",
]
WRITES = [
    *(f"{{a}}{index} {sign}= {{c}}" for sign in OPERATORS.split() for index in ("", "[0]", "[1:]")),
    *("{a}[-1] = {b} > 10", "{a}[:] = {b} > {c}", "{a}[[0, 0]] += 1", "{a}[1:] = {a}[:-1]", "{a}.fill(1.5)") * 2,
    *("{a}[0] = {c}", "{a}[...] = {c}") * 4,
]
ROUNDED = ["np.hypot({a}, {b})", "np.arctan2({a}, np.nan_to_num({b}))", "np.power(1.0 * {a}, {b})", "{a} ** 3.0"]
ROUNDED += [f"np.{name}(1.0 * {{a}})" for name in ("sin", "cos", "tan", "exp", "log", "tanh", "arcsin", "cbrt", "sinh")]
"""These may differ from NumPy in the last places, which a threshold would magnify, so they only end a program."""


def variables(lines, inputs):
    names = {"np": np, "v0": inputs[:3].copy(), "v1": inputs[3:].copy()}
    with np.errstate(all="ignore"):
        exec("\n".join(lines), names)
    return {name: value for name, value in names.items() if name[0] == "v"}


def checked(lines, cases):
    """What NumPy gives, if that is defined: no NaN is stored in an integer, and none of those overflows."""
    found = [variables(lines, inputs) for inputs in cases]
    for value in (np.asarray(each) for names in found for each in names.values()):
        if not 0 < value.size <= 18 or (value.dtype.kind == "i" and abs(value.astype(float)).max() > 2**26):
            raise ValueError
    return found


def random_program(random, cases):
    lines, wanted = [], checked([], cases)
    while len(lines) <= LINES:
        names = list(wanted[0])
        operands = {key: random.choice(names) for key in "ab"}
        operands |= {key: random.choice(random.choice([names, CONSTANTS])) for key in "cd"}
        line = f"v{len(names)} = {random.choice(EXPRESSIONS if len(lines) < LINES else ROUNDED)}"
        line = random.choice(WRITES) if len(lines) < LINES and random.random() < 0.4 else line
        with suppress(TypeError, ValueError, IndexError, OverflowError, AttributeError):
            wanted = checked([*lines, line.format(**operands)], cases)
            lines.append(line.format(**operands))
    return lines, wanted


def numbers(arrays):
    return np.hstack([np.ravel(each).astype(float) for each in arrays])


def check_program(seed, run_everywhere, assert_same_bits):
    random, given = Random(seed), Cells(None, 6)
    cases = np.array([random.choices(NUMBERS[: random.choice([12, None])], k=6) for _ in range(CASES)])
    lines, wanted = random_program(random, cases)
    text = "\n".join([f"# seed {seed}", *lines])
    try:
        found = [as_traced(each) for each in variables(lines, traced(given.loads())).values()]
    except Untraceable:
        return False
    plain = [np.asarray(each) for each in wanted[0].values()]
    assert [(each.shape, each.dtype) for each in found] == [(each.shape, each.dtype) for each in plain], text
    items = [item for each in found for item in each.items]
    results = Cells(None, len(items))
    nodes = ancestors([store(ALWAYS, results, *each) for each in enumerate(items)])
    procedure = Procedure("tick", lambda: [node for node in nodes if node.op not in PLACES])
    _, rows = run_everywhere(procedure, given, cases, results, text, optimise=seed % 2 == 0)
    wanted, exact = np.array([numbers(each.values()) for each in wanted]), len(items) - found[-1].size
    assert_same_bits(rows[:, :exact], wanted[:, :exact], text)
    np.testing.assert_allclose(rows[:, exact:], wanted[:, exact:], rtol=1e-14, atol=1e-322, err_msg=text)
    return True


def test_random_programs_agree_or_are_refused(run_everywhere, assert_same_bits):
    ran = sum(check_program(seed, run_everywhere, assert_same_bits) for seed in range(PROGRAMS))
    assert ran > 0.75 * PROGRAMS
