"""What error control costs on the reference workload, and how the solver scales with states, lanes and substeps."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import HERE, build_c, in_turns, printed, seconds

from seablocks.runner import Builder, Diagram, load

RUNS = 1000
STIFF = """
time: {step: 1, stop: 3000}
parameters: {mu: 1000}
blocks: {o: {type: ODE, equations: {x': v, v': mu * (1 - x^2) * v - x}, initial: {x: 2}}}
report: {answer: o.x}
"""
EVENTFUL = """
time: {step: 0.1, stop: 200}
parameters: {bounce: 0.99}
blocks:
  ball:
    type: ODE
    equations: {height': speed, speed': -9.81}
    initial: {height: 10}
    events: [{when: height < 0, set: {height: 0, speed: -bounce * speed}}]
report: {answer: ball.height}
"""


def reference_workload(folder: Path) -> None:
    c, diagram = build_c(folder), load(HERE / "rov_pid.yaml", {"time.solver": "auto"})
    np.testing.assert_allclose(diagram.run().report["position"], printed(c, 1)[1:], atol=1e-6, rtol=0)
    vary = {"speed": {"uniform": [0, 0.5]}}
    jobs = [
        lambda: printed(c, 100)[0],
        lambda: seconds(lambda: [diagram.run() for _ in range(50)]) / 50,
        lambda: seconds(lambda: diagram.batch(RUNS, vary, workers=1).table) / RUNS,
        lambda: seconds(lambda: load(diagram.file, {"time.solver": "auto"}).batch(RUNS, vary, workers=1).table) / RUNS,
    ]
    theirs, one, compiled, afresh = in_turns(jobs, 7)
    print(f"rov_pid under auto: a run takes {one / theirs:.2f} times the unchecked C")
    print(f"a study does {theirs / compiled:.2f} times its runs a second, and {theirs / afresh:.2f} with compiling")


def heat_rod(count: int) -> Diagram:
    """One end is heated from t = 0."""
    builder = Builder("rod", step=0.01, stop=1, record=[])
    heat, cold = builder.add("heat", "Step"), builder.add("cold", "Constant", value=0)
    slope = f"{count}^2 * (around[:-2] - 2 * T + around[2:])"
    rod = builder.add("rod", "ODE", inputs=["around"], equations={"T'": slope}, initial={"T": [0.0] * count})
    around = builder.add("around", "Mux", count=3)
    for source, port in ((heat, around.in1), (rod, around.in2), (cold, around.in3), (around, rod)):
        builder.connect(source, port)
    return builder.build()


def rods() -> None:
    firsts = [seconds(lambda count=count: heat_rod(count).run()) for count in (200, 2000)]
    diagrams = [heat_rod(200), heat_rod(2000)]
    steps = [each.run().effort for each in diagrams]
    small, large = in_turns([lambda each=each: seconds(each.run) for each in diagrams], 5)
    print(f"heat rod of 200 and 2,000 states: {small * 1e3:.1f} and {large * 1e3:.0f} ms, {large / small:.1f} times;")
    print(f"with compiling {firsts[0]:.2f} and {firsts[1]:.2f} s; steps {[each and each.steps for each in steps]}")


def lanes(folder: Path) -> None:
    buck, rectifier = ((HERE / "hard" / f"{name}.yaml").read_text() for name in ("buck", "rectifier"))
    for name, text, ends in (
        ("mu", STIFF, (500, 1500)),
        ("duty.value", buck, (0.2, 0.8)),
        ("mains.amplitude", rectifier, (3, 8)),
        ("bounce", EVENTFUL, (0.99, 0.999)),
        ("bounce", EVENTFUL, (0.98, 0.995)),
    ):
        (folder / "case.yaml").write_text(text)
        diagram, values = load(folder / "case.yaml"), np.random.default_rng(0).uniform(*ends, 512).tolist()
        jobs = [
            lambda d=diagram, n=name, v=values: seconds(lambda: [d.run({n: each}, record=[]) for each in v]),
            lambda d=diagram, n=name, v=values: seconds(lambda: d.batch(vary={n: v}, workers=1).table),
        ]
        alone, together = in_turns(jobs, 3)
        print(f"a study over {name} in {ends} is {alone / together:.1f} times as fast as its runs alone")


def substeps() -> None:
    def compiling(count: int) -> float:
        diagram = load(HERE / "rov_pid.yaml", {"time.stop": 0.1})
        return seconds(lambda: diagram.run(substeps=count))

    one, many = in_turns([lambda: compiling(1), lambda: compiling(64)], 5)
    print(f"64 substeps compile in {many / one:.2f} times the time of one")


with TemporaryDirectory() as name:
    reference_workload(Path(name))
    rods()
    lanes(Path(name))
    substeps()
