import numpy as np
import pytest

from seablocks.blocks.marine.snapir_data import load_mission, snapir_folder

needs_snapir = pytest.mark.skipif(not snapir_folder().is_dir(), reason="needs `seablocks fetch snapir`")


@needs_snapir
@pytest.mark.parametrize("number", [1, 5])
def test_the_gyro_integrates_to_the_logged_attitude(number):
    mission = load_mission(number)
    assert [array.shape for array in mission] == [(400, 3), (39901, 3), (39901, 3), (400, 3), (400, 3)]
    roll, pitch, _ = (mission.attitude[1:] + mission.attitude[:-1]).T / 2
    p, q, r = mission.gyro[1:].reshape(399, 100, 3).mean(axis=1).T
    turn = q * np.sin(roll) + r * np.cos(roll)
    from_gyro = np.column_stack([p + turn * np.tan(pitch), q * np.cos(roll) - r * np.sin(roll), turn / np.cos(pitch)])
    logged = np.diff(np.unwrap(mission.attitude, axis=0), axis=0)
    assert np.all((from_gyro - logged).std(axis=0) < 0.15 * logged.std(axis=0))


@needs_snapir
def test_the_accelerometer_feels_gravity_in_forward_right_down():
    mission = load_mission(3)
    sideways = mission.accel[::100, 1] - mission.velocity[:, 0] * mission.gyro[::100, 2]
    assert np.corrcoef(sideways, -np.sin(mission.attitude[:, 0]))[0, 1] > 0.5
    assert mission.accel[:, 2].mean() == pytest.approx(-9.8, abs=0.1)


def test_missing_data_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("SEABLOCKS_DATA", str(tmp_path))
    with pytest.raises(ValueError, match=r"DVL_trajectory2\.csv is missing.*seablocks fetch snapir"):
        load_mission(2)


@pytest.mark.parametrize(("row", "cause"), [("1,2,3", "only 1 of 400 rows"), ("1,two,3", "damaged")])
def test_a_damaged_file_is_named(tmp_path, monkeypatch, row, cause):
    monkeypatch.setenv("SEABLOCKS_DATA", str(tmp_path))
    file = tmp_path / "snapir/Trajectory2/DVL_trajectory2.csv"
    file.parent.mkdir(parents=True)
    file.write_text(f"DVL X [m/s],DVL Y [m/s],DVL Z [m/s]\n{row}\n")
    with pytest.raises(ValueError, match=rf"DVL_trajectory2\.csv.*{cause}"):
        load_mission(2)


def test_there_are_thirteen_missions():
    with pytest.raises(ValueError, match="missions 1 to 13, not 14"):
        load_mission(14)
