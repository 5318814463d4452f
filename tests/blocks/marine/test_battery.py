import numpy as np
import pytest

PACK = {"type": "Battery", "amp_hours": 2, "voltage": 15}


def test_its_resistance_costs_voltage_and_it_runs_empty(driven):
    result = driven(PACK | {"resistance": 0.1}, power="140", step=1, stop=800).run()  # 10 A at 14 V, for 720 s
    charge, voltage, amps = (result[f"block.{name}"].values for name in ("charge", "voltage", "amps"))
    assert (charge[360], voltage[360], amps[360]) == pytest.approx((0.5, 14, 10))
    assert (charge[-1], voltage[-1], amps[-1]) == (0, 0, 0)


def test_it_holds_the_energy_under_its_voltage_curve(driven):
    result = driven(PACK | {"voltage": [12, 15, 16]}, power="100", step=1, stop=1100).run()
    assert np.argmax(result["block.charge"].values <= 0) == pytest.approx(2 * 3600 * 14.5 / 100, abs=1.5)


def test_it_gives_no_more_than_into_a_matched_load(driven):
    result = driven(PACK | {"resistance": 0.1}, power="1e6").run()
    assert (result["block.voltage"].values[0], result["block.amps"].values[0]) == pytest.approx((7.5, 75))


def test_it_charges_until_it_is_full(driven):
    charge = driven(PACK | {"initial": 0}, power="-150", step=1, stop=800).run()["block.charge"].values
    assert (charge[360], charge[-1]) == pytest.approx((0.5, 1))
