"""The survey's estimator, pilot and allocator, together on an emulated microcontroller."""

import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from seablocks.runner import load

BOARD = Path(__file__).parent / "cortex_m7"
GCC = ["arm-none-eabi-gcc", "-mcpu=cortex-m7", "-mthumb", "-mfpu=fpv5-d16", "-mfloat-abi=hard", "-O2", "-std=c99"]
GCC += ["-Wall", "-Wextra", "-pedantic", "-Werror"]
QEMU = ["qemu-system-arm", "-machine", "mps2-an500", "-nographic", "-nic", "none", "-semihosting"]


@pytest.mark.skipif(
    not (shutil.which(GCC[0]) and shutil.which(QEMU[0])),
    reason="it needs Debian's gcc-arm-none-eabi, libnewlib-arm-none-eabi and qemu-system-arm",
)
@pytest.mark.parametrize(("float32", "tolerance"), [(False, 1e-9), (True, 1e-3)])
def test_the_surveys_parts_reproduce_their_vectors_and_fit(float32, tolerance, tmp_path):
    diagram, sources = load("rov_survey", {"estimator": "INS", "controller": "ANN"}), []
    for block in ("estimate", "pilot", "drive.allocator"):
        _, source, _, test = diagram.export(tmp_path, block, float32=float32, test_seconds=10)
        sources += [source, test, f"-D{source.stem.upper()}_NO_MAIN"]
    subprocess.run([*GCC, "-c", *sources, BOARD / "board.c"], cwd=tmp_path, check=True)
    linking = [
        "-nostartfiles",
        "--specs=nano.specs",
        "-T",
        BOARD / "board.ld",
        "-Wl,-e,start",
        "-lm",
        "-o",
        "board.elf",
    ]
    subprocess.run([*GCC, *tmp_path.glob("*.o"), *linking], cwd=tmp_path, check=True)
    done = subprocess.run(
        [*QEMU, "-kernel", tmp_path / "board.elf"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    lines = [line for line in done.stderr.splitlines() if len(line) == 16]
    *differences, flash, ram = struct.unpack(">5d", bytes.fromhex("".join(lines)))
    print(f"differences {differences}, flash {flash:.0f} bytes, RAM {ram:.0f} bytes")
    assert max(differences) <= tolerance
    assert flash <= 256_000
    assert ram <= 64_000
