import numpy as np
import pytest


@pytest.fixture
def differences():
    """Central differences of a reported value, from plain runs."""

    def differences(diagram, of, values, step=1e-5, parameters=None, **options):
        def reported(name, value):
            return diagram.run({**(parameters or {}), **values, name: value}, record=False, **options).report[of]

        def slope(name, value):
            value = np.asarray(value, dtype=float)
            changes = step * np.diag(np.where(value == 0, 1, abs(value)).ravel()).reshape(-1, *value.shape)
            found = [(reported(name, value + h) - reported(name, value - h)) / (2 * h.sum()) for h in changes]
            return np.reshape(found, value.shape)

        return {name: slope(name, value) for name, value in values.items()}

    return differences


@pytest.fixture
def agree():
    def agree(found, expected, rtol=1e-5):
        assert found.keys() == expected.keys()
        for name, value in expected.items():
            assert np.any(value), name
            np.testing.assert_allclose(
                found[name], value, rtol=rtol, atol=rtol * 1e-3 * np.max(np.abs(value)), err_msg=name
            )

    return agree
