"""The time to load, compile and start a diagram, as its blocks grow tenfold."""

from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import in_turns, seconds

from seablocks.runner import load

KINDS = (
    "{{type: Gain, gain: {0}}}",
    "{{type: TransferFunction, num: [1], den: [{0}, 1]}}",
    "{{type: Saturation, lower: -{0}, upper: {0}}}",
    "{{type: UnitDelay, period: 0.02, initial: {0}}}",
    "{{type: Integrator, initial: {0}}}",
)


def chain(count: int) -> str:
    blocks = [f"  b{i}: {KINDS[i % len(KINDS)].format(1 + i / count)}" for i in range(1, count)]
    wires = [f"  - b{i - 1} -> b{i}" for i in range(1, count)]
    return "\n".join(
        ["time: {step: 0.01, stop: 1}\nblocks:\n  b0: {type: Sine, frequency: 1}", *blocks, "connections:", *wires]
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        files = [Path(folder, f"{count}.yaml") for count in (1_000, 10_000, 100_000)]
        for file in files:
            file.write_text(chain(int(file.stem)))
        times = in_turns([lambda file=file: seconds(lambda: load(file).start().advance()) for file in files[:2]], 3)
        times.append(seconds(lambda: load(files[2]).start().advance()))
    for file, taken, before in zip(files, times, [None, *times], strict=False):
        print(
            f"{int(file.stem):7,} blocks  {taken:6.2f} s"
            + (f"   {taken / before:.1f} times the last" if before else "")
        )
