"""The polynomial kernels against NumPy, over the whole range of floats and on processors old and new."""

import platform

import numpy as np
import pytest

SPECIAL = [
    0.0,
    5e-324,
    1e-310,
    2.3e-308,
    1e-200,
    0.5,
    1.0,
    20.0,
    709.7,
    709.9,
    745.0,
    746.0,
    1e6,
    1e22,
    1.7e308,
    np.inf,
]
SPECIAL = np.array([*SPECIAL, *np.negative(SPECIAL), np.nan])
BLOCKS = """
    import numpy as np
    from pathlib import Path
    from seablocks.blocks import Block, Playback, Track

    class Samples(Playback):
        file: Path

        def output_ports(self):
            return Apply().output_ports()

        def tracks(self):
            values = np.load(self.file)
            return {"out": Track(np.arange(len(values), dtype=float), values)}

    class Apply(Block):
        def output(self, u):
            y, x = u
            many = np.tanh(np.tile(y, 13))[12]
            return np.stack([np.sin(y), np.cos(y), np.exp(y), np.log(y), np.tanh(y), many, np.arctan2(y, x)])
"""
ON_X86 = pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="needs an x86 processor")
CPUS = ["", *(pytest.param(cpu, marks=ON_X86) for cpu in ("x86-64", "x86-64-v2"))]  # the last two lack AVX2 and FMA


def arguments():
    generator = np.random.default_rng(1)
    whole_range = generator.choice([-1, 1], (20_000, 2)) * 10 ** generator.uniform(-320, 308, (20_000, 2))
    usual = generator.normal(size=(40_000, 2)) * generator.choice([0.1, 1, 10, 300, 3e5], (40_000, 1))
    near_zeros = np.stack([np.arange(0, 600_000, 97) * (np.pi / 2)] * 2, axis=1)
    near_one = 1 + generator.normal(size=(2000, 2)) * 1e-6
    return np.concatenate(
        [whole_range, usual, near_zeros, near_one, np.stack(np.meshgrid(SPECIAL, SPECIAL), -1).reshape(-1, 2)]
    )


@pytest.mark.parametrize("cpu", CPUS)
def test_within_a_few_last_places_of_numpy(cpu, diagram_from, tmp_path, monkeypatch):
    monkeypatch.setenv("SEABLOCKS_CPU", cpu)
    y, x = (pairs := arguments()).T
    np.save(tmp_path / "pairs.npy", pairs)
    diagram = diagram_from(
        f"""
        python: [own.py]
        time: {{step: 1, stop: {len(pairs) - 1}}}
        blocks: {{samples: {{type: Samples, file: pairs.npy}}, apply: {{type: Apply}}}}
        connections: [samples -> apply]
        record: [apply]
        """,
        {"own.py": BLOCKS},
    )
    with np.errstate(all="ignore"):
        wanted = np.stack(
            [np.sin(y), np.cos(y), np.exp(y), np.log(y), np.tanh(y), np.tanh(y), np.arctan2(y, x)], axis=1
        )
    alone = diagram.run()["apply"].values
    np.testing.assert_allclose(alone, wanted, rtol=1e-15, atol=1e-323)
    np.testing.assert_array_equal(diagram.batch(2, record=True).stack("apply")[1][1], alone)


@pytest.mark.parametrize("cpu", CPUS[1:])
def test_a_noisy_vehicle_agrees_on_an_old_processor(cpu, repository, monkeypatch):
    from seablocks.runner import load

    def reports():
        diagram = load(repository / "benchmarks" / "rov_sensors.yaml", {"time.stop": 10})
        return diagram.batch(5, seed=1).table.filter(like="position").to_numpy()

    here = reports()
    monkeypatch.setenv("SEABLOCKS_CPU", cpu)
    np.testing.assert_allclose(reports(), here, rtol=1e-9)
