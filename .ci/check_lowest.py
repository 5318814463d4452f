"""Install the last commit from its git URL, on the lowest versions that pyproject.toml allows.

Then run the README's examples, and use each extra but torch's.
"""

import re
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from scratch import GIT_URL, REPOSITORY, Scratch

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = {name: each for name, each in PROJECT["optional-dependencies"].items() if name not in ("train", "all", "dev")}
FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
COMMANDS = (
    "--help",
    "run --help",
    "check rov_survey",
    "run rov_survey --set estimator=VelocityNet --set time.stop=20 -o survey.parquet --plot survey.png",
    "draw hold.yaml -o hold.svg",
)
BEYOND_THE_README = """
import distributed
from seablocks.runner import Builder, load, load_result, load_study
from seablocks.blocks import PythonBlock

class Double(PythonBlock):
    def output(self, u):
        return 2 * u

hold = load("hold.yaml", {"time.stop": 2})
for suffix in ("csv", "parquet", "npz", "mat"):
    hold.run().save("result." + suffix)
    assert len(load_result("result." + suffix).table()) == 201
hold.batch(8, {"depth": {"normal": [5, 1]}}, sampling="sobol", record=["pid"], folder="study")
load_study("study").plot("study.png")
assert hold.tune("final_depth", {"kp": (100, 500)}, generations=2).runs
assert hold.linearize("target", "rov.position[2]").system.ninputs == 1

builder = Builder(step=1, stop=1)
builder.connect(builder.add("log", "Replay", file="result.csv", columns="target"), builder.add("double", Double))
builder.report(y="double")
assert builder.build().batch(2, workers=2).table["y"].tolist() == [10, 10]
with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
    assert builder.build().batch(2, client=client).table["y"].tolist() == [10, 10]
"""
FMU_OUT_AND_IN = """
import sys
from seablocks.runner import Builder, load

hold = load("hold.yaml", {"time.stop": 2})
hold.export("hold.fmu", platforms=[{"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")])
builder = Builder(step=0.01, stop=2.01, python=["hold.fmu"])
builder.report(depth=builder.add("hold", "FMU", file="hold.fmu").final_depth)
assert abs(builder.build().run().report["depth"] / hold.run().report["final_depth"] - 1) < 0.05
"""
VEHICLE_LOGS = """
import struct
from pathlib import Path
from pymavlink.dialects.v20 import common
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_typestore
from seablocks.blocks.logs import read_log

message = common.MAVLink_attitude_message(0, 0, 0, 1.5, 0, 0, 0)
Path("dive.tlog").write_bytes(struct.pack(">Q", 17 * 10**14) + message.pack(common.MAVLink(None, 1)))

parts = {b"F": b"pose:uint64_t timestamp;float yaw;", b"A": bytes(3) + b"pose", b"D": struct.pack("<HQf", 0, 1, 1.5)}
body = b"".join(struct.pack("<H", len(content)) + kind + content for kind, content in parts.items())
Path("dive.ulg").write_bytes(b"ULog\\x01\\x12\\x35\\x01" + bytes(8) + body)

store, kind = get_typestore(Stores.ROS1_NOETIC), "std_msgs/msg/Float64"
with Writer("dive.bag") as bag:
    topic = bag.add_connection("/yaw", kind, typestore=store)
    bag.write(topic, 17 * 10**17, store.serialize_ros1(store.types[kind](1.5), kind))

for file, column in (("dive.tlog", "yaw"), ("dive.ulg", "yaw"), ("dive.bag", "data")):
    assert read_log(file, None, [column]).values.tolist() == [[1.5]], file
"""


def lowest() -> list[str]:
    """As constraints, which install nothing by themselves, and so take no extras."""
    needed = PROJECT["dependencies"] + [each for some in EXTRAS.values() for each in some]
    if unbounded := [each for each in needed if ">=" not in each]:
        sys.exit(f"These have no lower bound: {unbounded}")
    return [re.sub(r"(\[.*\])?>=", "==", each) for each in needed]


def check(scratch: Scratch) -> None:
    scratch.write("lowest.txt", "\n".join(lowest()))
    scratch.install("-c", "lowest.txt", f"seablocks[{','.join(EXTRAS)}] @ {GIT_URL}")
    for language, title, text in FENCE.findall((REPOSITORY / "README.md").read_text(encoding="utf-8")):
        if title or language == "python":
            scratch.write(title or "example.py", text)
        if language == "python" and not title:
            scratch.expect("python example.py")
        for line in re.findall(r"^seablocks [^#\n]*", text, re.MULTILINE) if language == "sh" else ():
            scratch.expect(line + " --screenshot scope.png" * line.startswith("seablocks scope"))
    for line in COMMANDS:
        scratch.expect(f"seablocks {line}")
    for name, text in {"beyond.py": BEYOND_THE_README, "fmu.py": FMU_OUT_AND_IN, "logs.py": VEHICLE_LOGS}.items():
        scratch.write(name, text)
        scratch.expect(f"python {name}")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        check(Scratch(Path(name)))
