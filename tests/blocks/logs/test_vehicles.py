import os
import re
import struct
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from seablocks.blocks.logs import LogError, files, list_columns, list_instances, list_topics, read_log

for module in ("pymavlink", "pyulog", "rosbags"):
    pytest.importorskip(module, reason="needs the extra `logs`")

UNIX = 1_700_000_000


@pytest.fixture
def real():
    folder = Path(os.environ.get("SEABLOCKS_DATA", "")) / "vehicle_logs"
    if not folder.is_dir():
        pytest.skip("needs the vehicles' logs under $SEABLOCKS_DATA")
    return folder


@pytest.mark.parametrize(
    ("file", "topic", "column", "shape", "seconds", "last"),
    [
        ("ardusub.BIN", "ATT", "Yaw", (237, 1), "23.6", 213.91),
        ("ardusub.BIN", "IMU", "AccZ", (594, 1), None, None),
        ("ardusub.tlog", "ATTITUDE", "yaw", (5245, 1), "263", -2.9151),
        ("px4.ulg", "vehicle_attitude", "q", (1298, 4), "6.496", None),
        ("joints.bag", "/fake_joints_state", "position", (2725, 6), "2.72", None),
    ],
)
def test_real_logs_hold_what_their_libraries_count(real, file, topic, column, shape, seconds, last):
    times, values = read_log(real / file, None, [column], topic=topic)
    assert (values.shape, times[0]) == (shape, 0)
    assert seconds is None or f"{times[-1]:.{len(seconds.replace('.', ''))}g}" == seconds
    assert last is None or values[-1, 0] == pytest.approx(last, abs=5e-5)
    with pytest.raises(LogError, match=f"no topic '{topic}x'. Did you mean '{topic}'. The topics are .*{topic}"):
        read_log(real / file, None, [column], topic=topic + "x")


def test_real_values_are_physical(real):
    assert_allclose(
        np.linalg.norm(read_log(real / "px4.ulg", None, ["q"], topic="vehicle_attitude").values, axis=1), 1, 1e-6
    )
    accel = read_log(real / "ardusub.BIN", None, ["AccX", "AccY", "AccZ"], topic="IMU").values
    assert np.linalg.norm(accel.mean(axis=0)) == pytest.approx(9.8, abs=0.1)


@pytest.mark.parametrize(
    ("file", "topic", "column", "key", "rows"),
    [
        ("ardusub.BIN", "BARO", "Press", "I", [237, 237]),
        ("px4.ulg", "vehicle_imu_status", "gyro_rate_hz", "multi_id", [6, 6, 7]),
        ("ardusub.tlog", "NAMED_VALUE_FLOAT", "value", "name", [528] * 8),
    ],
)
def test_interleaved_sensors_are_never_read_as_one(real, file, topic, column, key, rows):
    with pytest.raises(LogError, match=f"interleaved. Give `where: {{'{key}': "):
        read_log(real / file, None, [column], topic=topic)
    logs = [
        read_log(real / file, None, [column], topic=topic, where=each) for each in list_instances(real / file, topic)
    ]
    assert sorted(len(each.times) for each in logs) == rows


def test_the_topics_of_a_real_log_share_its_clock(real, diagram_from):
    source = f"type: Replay, file: '{real / 'ardusub.BIN'}'"
    result = diagram_from(f"""
time: {{step: 0.001, stop: 1}}
blocks:
  imu: {{{source}, topic: IMU, columns: GyrZ}}
  baro: {{{source}, topic: BARO, where: {{I: 0}}, columns: Press}}""").run()
    # Their first TimeUS are 265678654 and 265738416.
    assert (result["imu"].time[0], result["baro"].time[0]) == pytest.approx((0, 0.06))
    assert result["baro"].values[0] == pytest.approx(99789.74)


def dataflash(path, *messages):
    """A log with the formats of ArduPilot's ATT, GPS and RCOU, cut down."""
    formats = {"ATT": (1, "Qc", "<Qh", "TimeUS,Yaw"), "GPS": (2, "QIH", "<QIH", "TimeUS,GMS,GWk")}
    formats["RCOU"] = (3, "QHHHHHHHH", "<Q8H", "TimeUS,C1,C2,C3,C4,C5,C6,C7,C8")
    content = b""
    for name, (kind, letters, layout, columns) in formats.items():
        described = (kind, struct.calcsize(layout) + 3, name.encode(), letters.encode(), columns.encode())
        content += b"\xa3\x95\x80" + struct.pack("<BB4s16s64s", *described)
    for name, *values in messages:
        content += b"\xa3\x95" + bytes([formats[name][0]]) + struct.pack(formats[name][2], *values)
    path.write_bytes(content)
    return path


def test_an_onboard_log_that_was_cut_off_keeps_its_whole_rows_in_order(tmp_path):
    path = dataflash(tmp_path / "1.BIN", *(("ATT", 10**9 + at, at // 100) for at in (0, 200_000, 100_000, 300_000)))
    path.write_bytes(path.read_bytes()[:-1])
    assert (list_topics(path), list_columns(path, "ATT")) == (["ATT"], ["Yaw"])
    times, values = read_log(path, None, ["Yaw"])
    assert (times.tolist(), values.tolist()) == ([0, 0.1, 0.2], [[0], [10], [20]])


def test_a_gps_fix_gives_an_onboard_log_its_date(tmp_path):
    # Week 2288 began at Unix time 1699747200, and GPS time is 18 s ahead of UTC.
    path = dataflash(tmp_path / "1.BIN", ("ATT", 4_000_000, 0), ("GPS", 5_000_000, 252_818_000, 2288))
    assert read_log(path, None, ["Yaw"], topic="ATT").start[:2] == ((UNIX - 1) * 10**9, "utc")


def test_the_manuals_diagram_pushes_the_way_that_ardusubs_mixer_means(tmp_path, diagram_from):
    mixer = [  # of the frame Vectored_6DOF, in AP_Motors6DOF.cpp
        [-1, -1, 1, 1, 0, 0, 0, 0],  # forward
        [1, -1, 1, -1, 0, 0, 0, 0],  # to starboard
        [0, 0, 0, 0, 1, 1, 1, 1],  # down
        [0, 0, 0, 0, 1, -1, 1, -1],  # roll
        [0, 0, 0, 0, -1, -1, 1, 1],  # pitch
        [1, -1, -1, 1, 0, 0, 0, 0],  # yaw
    ]
    manual = (Path(__file__).parents[3] / "docs/logs.md").read_text(encoding="utf-8")
    diagram = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)[-1]
    outputs = 1500 + 200 * np.array(mixer) * [-1, -1, 1, 1, 1, -1, -1, 1]
    dataflash(tmp_path / "dive.BIN", *(("RCOU", n * 2 * 10**6, *row) for n, row in enumerate(outputs)))
    force = diagram_from(diagram).run()["thrusters.force"]
    settled = force.values[np.searchsorted(force.time, np.arange(6) * 2 + 1.9)]
    assert (np.diag(settled) > 0).all() and np.abs(settled).argmax(axis=1).tolist() == list(range(6))


def test_telemetry_in_both_versions_and_from_two_vehicles(tmp_path):
    from pymavlink.dialects.v20 import common

    content = b""
    for at, system, yaw in [(0, 1, 0.5), (100_000, 2, 3), (250_000, 1, 1.5)]:
        message = common.MAVLink_attitude_message(at // 1000, 0, 0, yaw, 0, 0, 0)
        content += struct.pack(">Q", UNIX * 10**6 + at) + message.pack(common.MAVLink(None, system), at == 0)
    (path := tmp_path / "bin" / "a.tlog").parent.mkdir()
    path.write_bytes(content)
    log = read_log(path, None, ["yaw"], topic="ATTITUDE", where={"srcSystem": 1})
    assert (log.times.tolist(), log.values.tolist(), log.start[0]) == ([0, 0.25], [[0.5], [1.5]], UNIX * 10**9)
    with pytest.raises(LogError, match=r"`where: {'srcSystem': 1}` or `where: {'srcSystem': 2}`"):
        read_log(path, None, ["yaw"], topic="ATTITUDE")
    assert len(read_log(path, None, ["yaw", "srcSystem"], topic="ATTITUDE").times) == 3


@pytest.fixture(params=["ros1", "sqlite3", "mcap"])
def bag(request, tmp_path):
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_typestore

    is_old = request.param == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if is_old else Stores.ROS2_HUMBLE)
    make = {name.rpartition("/")[2]: kind for name, kind in store.types.items()}
    path = tmp_path / ("dive.bag" if is_old else "dive")
    plugin = None if is_old else rosbag2.StoragePlugin[request.param.upper()]
    with rosbag1.Writer(path) if is_old else rosbag2.Writer(path, version=9, storage_plugin=plugin) as writer:
        links = {}
        for n in range(3):
            header = make["Header"](
                *[n] * is_old, store.types["builtin_interfaces/msg/Time"](UNIX, n * 100_000_000), "base"
            )
            vector, spread = make["Vector3"](n, 2, 3), np.zeros(9)
            messages = {
                "/imu": make["Imu"](header, make["Quaternion"](0, 0, 0, 1), spread, vector, spread, vector, spread),
                "/joints": make["JointState"](header, ["ab"[n % 2]], *[np.arange(n + 1.0)] * 3),
            }
            for topic, message in messages.items():
                kind = message.__msgtype__
                links[topic] = links.get(topic) or writer.add_connection(topic, kind, typestore=store)
                raw = (store.serialize_ros1 if is_old else store.serialize_cdr)(message, kind)
                writer.write(links[topic], UNIX * 10**9 + n * 250_000_000 + 1, raw)
    return path


def test_a_bag(bag):
    assert list_topics(bag) == ["/imu", "/joints"]
    for path in [bag] if bag.is_file() else [bag, *bag.iterdir()]:
        log = read_log(path, None, ["angular_velocity", "orientation.w"], topic="/imu")
        assert (log.times.tolist(), log.start[0]) == ([0, 0.25, 0.5], UNIX * 10**9 + 1)
        assert log.values.tolist() == [[n, 2, 3, 1] for n in range(3)]
    assert read_log(bag, "header.stamp", [], topic="/imu").times.tolist() == [0, 0.1, 0.2]
    with pytest.raises(LogError, match="no column 'orientation'"):
        read_log(bag, None, ["orientation"], topic="/imu")


def test_publishers_that_share_a_topic(bag):
    assert list_instances(bag, "/joints") == [{"name[0]": "a"}, {"name[0]": "b"}]
    log = read_log(bag, None, ["position"], topic="/joints", where={"name[0]": "a"})
    assert_array_equal(log.values, [[0, np.nan, np.nan], [0, 1, 2]])


def test_a_bag_in_a_study(bag, diagram_from):
    text = f"""
time: {{step: 0.25, stop: 1}}
parameters: {{k: 1}}
blocks: {{imu: {{type: Replay, file: {bag.name}, topic: /imu, columns: angular_velocity.x}},
  g: {{type: Gain, gain: k}}}}
connections: [imu -> g]
report: {{y: g}}"""
    study = diagram_from(text).batch(vary={"k": [1, 3]}, folder=bag.with_name("out"))
    assert study.table["y"].tolist() == [2, 6]


def test_the_size_limit_holds_for_a_topic_and_not_for_its_bag(bag, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 600)
    assert len(read_log(bag, None, [], topic="/joints", where={"name[0]": "a"}).times) == 2
    with pytest.raises(LogError, match="the topic /imu has"):
        read_log(bag, None, [], topic="/imu")


def test_a_missing_library_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyulog", None)
    monkeypatch.delitem(sys.modules, "seablocks.blocks.logs.vehicles.ulog", raising=False)
    (tmp_path / "a.ulg").write_bytes(b"ULog")
    with pytest.raises(LogError, match=r"needs pyulog.*seablocks\[logs\]"):
        list_topics(tmp_path / "a.ulg")
