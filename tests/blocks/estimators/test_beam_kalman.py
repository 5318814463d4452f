import numpy as np

SETTINGS = {"mean": [2, 0, 0], "spread": [0.4, 0.3, 0.1], "correlation_time": [30, 15, 2], "beam_noise": 0.15}


def test_it_equals_the_textbook_filter_with_lost_beams_left_out(replayed, directions):
    beams = [2.2, 0.1, 0] @ directions.T + np.random.default_rng(0).normal(0, 0.15, (40, 4))
    beams[5, 0] = beams[9, 1:] = beams[20:25] = np.nan
    result = replayed("BeamKalman", SETTINGS, beams=(0.5, beams)).run()

    mean, prior = np.array(SETTINGS["mean"]), np.diag(SETTINGS["spread"]) ** 2
    transition = np.diag(np.exp(-0.5 / np.array(SETTINGS["correlation_time"])))
    velocity, covariance = mean, prior
    for row, ping in enumerate(beams):
        seen, ping = directions[~np.isnan(ping)], ping[~np.isnan(ping)]
        gain = covariance @ seen.T @ np.linalg.inv(seen @ covariance @ seen.T + 0.15**2 * np.eye(len(ping)))
        velocity, covariance = velocity + gain @ (ping - seen @ velocity), covariance - gain @ seen @ covariance
        np.testing.assert_allclose(result["it.velocity"].values[row], velocity, atol=1e-10)
        np.testing.assert_allclose(result["it.sigma"].values[row], np.sqrt(covariance.diagonal()), atol=1e-10)
        velocity = mean + transition @ (velocity - mean)
        covariance = transition @ (covariance - prior) @ transition + prior


def test_running_faster_than_the_pings_fuses_each_once(replayed, directions):
    beams = (1, np.linspace([2, 0, 0], [3, 1, 0], 6) @ directions.T)
    at_the_pings = replayed("BeamKalman", SETTINGS, beams=beams).run()
    faster = replayed("BeamKalman", {**SETTINGS, "period": 0.25}, beams=beams).run()
    for port in ("it.velocity", "it.sigma"):
        np.testing.assert_allclose(faster[port].values[::4], at_the_pings[port].values, atol=1e-10)


def test_a_wild_beam_hardly_moves_it(replayed, directions):
    beams = np.tile([2, 0, 0] @ directions.T, (20, 1))
    beams[15, 2] = 30
    velocity = replayed("BeamKalman", SETTINGS, beams=(1, beams)).run()["it.velocity"].values
    assert np.abs(velocity - [2, 0, 0]).max() < 0.01
