import pytest

from seablocks.blocks.marine.snapir_data import snapir_folder
from seablocks.runner.reproduce.estimators_navigation import navigate

pytestmark = pytest.mark.skipif(not snapir_folder().is_dir(), reason="needs `seablocks fetch snapir`")


def test_an_ins_that_is_sure_of_a_wrong_attitude_is_not_locked_out():
    """Mission 9 starts in a sharp roll, before the IMU's first row, and so leaves the filter 7 degrees off."""
    ending = navigate(9, initial_attitude_sigma=0.001)
    assert ending.distance < 10 and ending.sigmas < 4
