import pandas as pd
import pytest

from seablocks.blocks.marine.snapir_data import snapir_folder
from seablocks.runner.reproduce.estimators import CONTENDERS, score

needs_snapir = pytest.mark.skipif(not snapir_folder().is_dir(), reason="needs `seablocks fetch snapir`")


@needs_snapir
@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("BeamsNet V1", 1.03 * 0.1031),
        ("BeamsNet V2", 1.03 * 0.1139),
        ("SNMNN V1", 1.03 * 0.1121),
        ("SNMNN V2", 1.03 * 0.1059),
        ("VelocityNet, beams", 0.062),
        ("VelocityNet, IMU", 1.03 * 0.0515),
    ],
)
def test_the_shipped_weights_keep_their_accuracy_on_the_test_missions(name, most):
    assert score(CONTENDERS[name], [12, 13], seeds=20).metrics["RMSE"] <= most


@needs_snapir
def test_the_command_writes_the_tables_and_figures(command, tmp_path):
    finished = command("reproduce", "estimators", "--seeds", "1", "-o", "out")
    assert finished.returncode == 0, finished.stderr
    assert "0.2552" in finished.stdout
    errors = pd.read_csv(tmp_path / "out/by_axis.csv", index_col="estimator")
    # 0.15 m/s on four beams 20 degrees from the vertical: 0.15 / (sqrt(2) sin 20) and 0.15 / (2 cos 20).
    least_squares = errors.loc["Least squares", ["held-out surge", "held-out sway", "held-out heave"]]
    assert list(least_squares) == pytest.approx([0.310, 0.310, 0.0798], rel=0.04)
    assert errors.loc["BeamKalman", "held-out RMSE"] < 0.14
    assert errors.loc["VelocityNet, beams", "held-out RMSE"] <= 0.118
    assert errors.loc["VelocityNet, IMU", "held-out RMSE"] <= 0.110
    navigation = pd.read_csv(tmp_path / "out/navigation.csv", index_col=0)
    # Worked out apart from this code, so they also check the logged positions.
    reckoned = [4.3, 1.9, 2.4, 6.8, 3.2, 1.1, 2.9, 7.5, 5.3, 5.4, 0.8, 2.7, 2.9]
    assert list(navigation["dead reckoning, m"][:13]) == pytest.approx(reckoned, abs=0.06)
    assert navigation["INS, m"].max() < 10 and navigation.loc["median", "INS, m"] < 3.5
    assert navigation["worst axis, sigmas"].max() < 4
    assert navigation.loc["median", "no compass, deg"] < 0.2
    assert sorted(file.name for file in tmp_path.glob("out/*.png")) == ["error_density.png", "error_over_time.png"]


def test_without_the_data_the_command_says_how_to_get_it(command, tmp_path, monkeypatch):
    monkeypatch.setenv("SEABLOCKS_DATA", str(tmp_path))
    finished = command("reproduce", "estimators")
    assert finished.returncode == 2 and "seablocks fetch snapir" in finished.stderr
