"""Linear models and trims with large coefficients, long delays and states that keep turning."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.signal import cont2discrete

from seablocks.runner import Builder, DiagramError, UsageError, load

DRIVE = Path(__file__).with_name("motor_drive.yaml")
RESONANT = [0.3, 0.00675, 8.250015, 0.165], [1, 1.03, 255.18, 254.9075, 63.725]


def linear(kind, **parameters):
    builder = Builder(step=1e-5, stop=1)
    builder.connect(builder.add("u", "Step"), builder.add("y", kind, **parameters))
    return builder.build().linearize("u", "y")


@pytest.mark.parametrize("cutoff", [1e-4, 1000, 20_000])
def test_a_filter_keeps_its_states_at_any_speed(cutoff):
    model, corner = linear("LowPass", cutoff=cutoff, order=6), 2 * np.pi * cutoff
    np.testing.assert_allclose(np.abs(model.poles), [corner] * 6)
    np.testing.assert_allclose(np.abs(model.response([0, corner, 100 * corner])).ravel(), [1, 0.5**0.5, 1e-12])
    assert not len(model.zeros)


def test_a_pade_approximation_keeps_its_states_and_zeros():
    den = 0.01 ** np.arange(6, -1, -1) * [1 / 665280, 1 / 15840, 1 / 792, 1 / 66, 5 / 44, 1 / 2, 1]
    model = linear("TransferFunction", num=den * (-1) ** np.arange(7), den=den)
    assert len(model.poles) == 6
    np.testing.assert_allclose(np.sort(np.abs(model.zeros)), np.sort(np.abs(np.roots(den))), rtol=1e-9)


def test_a_faint_link_between_states_in_odd_units_is_kept():
    model = linear("StateSpace", A=[[-1, 0], [1e-20, -2]], B=[[1], [0]], C=[[1, 1e20]])
    assert model.response(1).item() == pytest.approx((1j + 3) / (1j + 1) / (1j + 2))
    assert model.zeros == pytest.approx([-3])


@pytest.mark.parametrize("zeros", [[-1e-3, -5, -1e6], [2e4], [-1e9, -1], []])
def test_zeros_of_any_size(zeros):
    model = linear("TransferFunction", num=np.atleast_1d(np.poly(zeros)), den=np.poly([-1e-2, -1, -30, -1e3, -1e4]))
    np.testing.assert_allclose(model.zeros, np.sort(zeros), rtol=1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_zeros_do_not_depend_on_the_states_that_are_chosen(seed):
    random, plain = (
        np.random.default_rng(seed),
        linear("TransferFunction", num=[1, 7, 10], den=np.poly([-1, -3, -4, -6, -7])),
    )
    change = np.linalg.qr(random.normal(size=(5, 5)))[0] * 10.0 ** random.integers(-9, 9, 5)
    back = np.linalg.inv(change)
    mixed = linear("StateSpace", A=back @ plain.A @ change, B=back @ plain.B, C=plain.C @ change)
    np.testing.assert_allclose(mixed.zeros, [-5, -2], rtol=1e-7)


def delayed_loop(num, den, by, period=None, hold_first=False):
    builder = Builder(step=0.001, stop=100)
    builder.connect(builder.add("target", "Step"), builder.add("error", "Sum", signs="+-").in1)
    builder.add("plant", "TransferFunction", num=num, den=den)
    builder.add("late", "Delay", by=by)
    builder.add("hold", *(["ZeroOrderHold"] if period else ["Gain"]), **({"period": period} if period else {"gain": 1}))
    order = ["error", "hold", *(["late", "plant"] if hold_first else ["plant", "late"]), "error.in2"]
    for source, target in pairwise(order):
        builder.connect(source, target)
    return builder.build()


def least_gain_margin(response, top):
    grid = np.linspace(1e-3, top, 200_000)
    imaginary = response(grid).imag
    crossings = [brentq(lambda w: response(w).imag, *grid[i : i + 2]) for i in np.flatnonzero(np.diff(imaginary > 0))]
    factors = [-1 / gain.real for gain in response(np.array(crossings)) if gain.real < 0]
    return min(factors, key=lambda factor: abs(np.log(factor)))


@pytest.mark.parametrize("pade", [1, 6])
def test_a_loop_with_a_delay_is_judged_by_the_true_delay(pade):
    margins = delayed_loop(*RESONANT, by=1).linearize(loop="error", pade=pade).margins
    num, den = map(np.poly1d, RESONANT)
    assert not margins.is_stable and margins.gain == pytest.approx(0.114, abs=0.002)
    assert margins.gain == pytest.approx(least_gain_margin(lambda w: num(1j * w) / den(1j * w) / np.exp(1j * w), 100))


def test_a_resonance_far_beyond_the_crossover_sets_the_gain_margin():
    num, den = np.poly1d([0.2 * 200**2]), np.poly1d([1, 0]) * np.poly1d([1, 0.4, 200**2])
    margins = delayed_loop(num.c, den.c, by=1.005).linearize(loop="error").margins
    wanted = least_gain_margin(lambda w: num(1j * w) / den(1j * w) / np.exp(1.005j * w), 300)
    assert margins.is_stable and margins.gain == pytest.approx(wanted) and margins.phase_crossover > 190


@pytest.mark.parametrize("hold_first", [False, True])
def test_a_sampled_loop_is_judged_by_the_true_delay(hold_first):
    margins = delayed_loop(*RESONANT, by=1, period=0.02, hold_first=hold_first).linearize(loop="hold").margins
    (num,), den, _ = cont2discrete(RESONANT, 0.02)

    def response(omega):
        z = np.exp(0.02j * omega)
        return np.polyval(num, z) / np.polyval(den, z) / z**50

    assert margins.gain == pytest.approx(least_gain_margin(response, 157), rel=1e-3)
    assert margins.is_stable == (np.abs(np.roots(np.polyadd(np.append(den, np.zeros(50)), num))).max() < 1)


def test_an_unstable_inner_loop_with_a_delay_is_seen_from_the_outer_one(diagram_from):
    diagram = diagram_from(f"""
        time: {{step: 0.001, stop: 1}}
        blocks:
          outer: {{type: TransferFunction, num: 0.001, den: [10, 1]}}
          error: {{type: Sum, signs: --}}
          late: {{type: Delay, by: 1}}
          plant: {{type: TransferFunction, num: {RESONANT[0]}, den: {RESONANT[1]}}}
        connections: [outer -> error.in1, "plant -> error.in2, outer", error -> late, late -> plant]
    """)
    assert not diagram.linearize(loop="outer").margins.is_stable


@pytest.mark.parametrize("gain", [0.5, 1.25])
def test_a_loop_whose_gain_does_not_fall_off(gain):
    margins = delayed_loop([gain], [1], by=0.2).linearize(loop="error").margins
    assert (margins.gain, margins.is_stable) == (pytest.approx(1 / gain), gain < 1)


def test_margins_that_would_need_too_many_states_are_refused():
    with pytest.raises(UsageError, match="more than 600 states"):
        _ = delayed_loop([1e5], [1, 1], by=1).linearize(loop="error").margins


def test_a_trim_that_a_turning_angle_would_upset_is_refused():
    with pytest.raises(DiagramError, match=r"does not last: as m\.th moves"):
        load(DRIVE).trim(moving="m.th")


@pytest.mark.parametrize(("pull", "lasts"), [("cos(angle)", False), ("cos(angle)^2 + sin(angle)^2", True)])
def test_a_moving_state_may_enter_an_equation_only_if_it_cancels(diagram_from, pull, lasts):
    text = f"time: {{step: 0.01, stop: 1}}\nblocks:\n  m: {{type: ODE, equations: {{angle': 2 * pi, x': {pull} - x}}}}"
    if lasts:
        assert diagram_from(text).trim(moving="m.angle")["m.x"] == pytest.approx(1)
    else:
        with pytest.raises(DiagramError, match="does not last"):
            diagram_from(text).trim(moving="m.angle")


@pytest.mark.parametrize("time", [0.2, 0.20003])
def test_a_time_in_a_run_has_the_runs_own_rates(time):
    drive = load(DRIVE)
    model = drive.linearize("z", "m.id", opened="z", at=time)
    simulation = drive.start()
    simulation.advance(time)
    (alpha, beta), (angle, speed, d, q) = simulation["z"], (simulation[f"m.{each}"] for each in ("th", "w", "id", "iq"))
    # The slope of id' in the angle is vq / L, of the voltage that the run applies.
    vq = beta * np.cos(angle) - alpha * np.sin(angle)
    assert model.A[model.states.index("m.id"), model.states.index("m.th")] == pytest.approx(vq / 1e-3, rel=1e-9)
    assert abs((vq - 0.5 * q - 4 * speed * (1e-3 * d + 0.05)) / 1e-3) < 500  # only the ripple


def test_a_time_in_a_run_has_the_runs_delayed_values(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.01, stop: 5}
        blocks:
          one: {type: Constant, value: 1}
          ramp: {type: Integrator}
          late: {type: Delay, by: 1}
          m: {type: ODE, inputs: [u], equations: {x': u^2}}
        connections: [one -> ramp, ramp -> late, late -> m.u]
    """)
    assert diagram.linearize("late", "m.x", at=3).B.item() == pytest.approx(2 * (3 - 1))
