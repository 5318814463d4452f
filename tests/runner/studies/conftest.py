import pytest

DECAY = """
    time: {step: 0.01, stop: 1, record_every: 0.1}
    parameters: {rate: 1, start: [1, 2], every: 0.1}
    blocks:
      x: {type: Integrator, initial: start}
      slope: {type: Gain, gain: -rate}
      noise: {type: Noise, std: 1, period: every}
    connections: [x -> slope, slope -> x]
    record: [x]
    report: {x: x, noise: noise}
"""


@pytest.fixture
def decay(diagram_from):
    """x = start exp(-rate t), beside some noise."""
    return diagram_from(DECAY)


@pytest.fixture
def with_python(diagram_from):
    """A diagram with a subsystem, a log, an own compiled block, and a plain-Python one with a module and a file."""
    return diagram_from(
        """
        python: [own/winch.py]
        time: {step: 0.1, stop: 1}
        parameters: {k: 1, pause: 0}
        blocks:
          part: {type: part.yaml}
          slow: {type: Slow, k: k, pause: pause, file: offset.txt, period: 1}
          noise: {type: Noise, std: 1}
        connections: [part -> slow]
        report: {y: slow, noise: noise}
        """,
        {
            "part.yaml": "outputs: {y: twice}\n"
            "blocks: {log: {type: Replay, file: log.csv, columns: v}, twice: {type: Twice}}\n"
            "connections: [log -> twice]",
            "log.csv": "t,v\n0,1\n1,5\n",
            "offset.txt": "100",
            "own/beside.py": "def scale(k, u):\n    return k * u\n",
            "own/winch.py": """
                from __future__ import annotations
                import time
                from pathlib import Path
                from beside import scale
                from seablocks.blocks import Block, PythonBlock, Signal

                class Twice(Block):
                    def output(self, u: Signal) -> Signal:
                        return 2 * u

                class Slow(PythonBlock):
                    k: float
                    pause: float
                    file: Path

                    def output(self, u: Signal) -> Signal:
                        time.sleep(self.pause)
                        return scale(self.k, u) + float(self.file.read_text())
            """,
        },
    )
