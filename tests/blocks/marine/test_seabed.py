import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from scipy.spatial.transform import Rotation

from seablocks.runner import DiagramError

AXIS = np.arange(-40.0, 41, 2)
CROSS = {"tilt": "30 * deg", "azimuths": "[0, 90, 180, 270] * deg"}
SMALL = "north,east,depth\n0,0,10\n0,4,12\n2,0,11\n2,4,17\n"


@pytest.fixture
def grid(write):
    def grid(depths):
        rows = [f"{AXIS[j]},{depth},{AXIS[i]}" for (i, j), depth in np.ndenumerate(depths)]
        return {"file": write("bed.csv", "\n".join(["east,depth,north", *reversed(rows)])).name}

    return grid


@pytest.fixture
def sounded(build):
    """What a DVL on a vehicle at rest reports."""

    def sounded(seabed, position=(0, 0, 0), attitude=(0, 0, 0), wires=(), **dvl):
        pose = {"initial_position": list(position), "initial_attitude": list(attitude)}
        blocks = {
            "rov": {"type": "ROV", "mass": 1, "inertia": 1, **pose},
            "seabed": {"type": "Seabed", **seabed},
            "dvl": {"type": "DVL", "ranging": True, **CROSS, **dvl},
            "level": {"type": "Constant", "value": 0},
        }
        result = build(blocks, ["rov -> seabed, dvl", "seabed -> dvl", *wires], step=1, stop=1).run()
        return {name: result[name].values[0] for name in result}

    return sounded


@pytest.mark.parametrize("is_grid", [False, True])
def test_over_a_slope_each_beam_has_its_own_range(sounded, grid, is_grid):
    seabed = grid(10 + 0.2 * AXIS[:, None] + 0 * AXIS) if is_grid else {"depth": 10, "slope": [0.2, 0]}
    found = sounded(seabed, position=(5, 1, 3))
    assert (found["seabed.depth"], found["seabed.altitude"], *found["seabed.slope"]) == pytest.approx((11, 8, 0.2, 0))
    np.testing.assert_allclose(found["dvl.ranges"], 8 / (3**0.5 / 2 - np.array([0.1, 0, -0.1, 0])))


def test_beams_meet_rough_ground_where_a_fine_search_does(build, grid):
    depths = 20 + 4 * np.sin(AXIS[:, None] / 5) * np.cos(AXIS / 7) - 9 * (AXIS[:, None] > 6)
    moving = {"initial_position": [-9, 0, 2], "initial_velocity": [0.4, 0.1, 0], "initial_attitude": [0.2, 0, 0]}
    blocks = {
        "rov": {"type": "ROV", "mass": 1, "inertia": 1, **moving},
        "seabed": {"type": "Seabed", **grid(depths)},
        "dvl": {"type": "DVL", "ranging": True, **CROSS, "position": [0.5, 0, 0.3], "mounting": [0, 0.1, 0.7]},
    }
    result = build(blocks, ["rov -> seabed, dvl", "seabed -> dvl"], step=1, stop=30).run()
    body, floor = Rotation.from_euler("x", 0.2), RegularGridInterpolator((AXIS, AXIS), depths, bounds_error=False)
    own = np.array([[1, 0, 3**0.5], [0, 1, 3**0.5], [-1, 0, 3**0.5], [0, -1, 3**0.5]]) / 2
    rays, distances = (body * Rotation.from_euler("ZY", [0.7, 0.1])).apply(own), np.arange(0, 35, 0.01)
    for position, ranges in zip(result["rov.position"].values, result["dvl.ranges"].values, strict=True):
        points = position + body.apply([0.5, 0, 0.3]) + distances[:, None, None] * rays
        np.testing.assert_allclose(ranges, distances[np.argmax(points[..., 2] >= floor(points[..., :2]), 0)], atol=0.02)


def test_beams_are_lost_one_by_one_as_their_ranges_pass_the_limits(sounded):
    level = sounded({"depth": 10}, max_altitude=11)
    assert (level["dvl.altitude"], level["dvl.locked"]) == pytest.approx((10, 1))
    nose_up = sounded({"depth": 10}, attitude=(0, 0.25, 0), max_altitude=11)
    assert np.isnan(nose_up["dvl.beams"]).tolist() == [True, False, False, False] and nose_up["dvl.locked"] == 1
    heeled = sounded({"depth": 10}, attitude=(0.25, 0.25, 0), max_altitude=11)
    assert np.isnan(heeled["dvl.ranges"]).sum() == 2 and heeled["dvl.locked"] == 0 and np.isnan(heeled["dvl.altitude"])


@pytest.mark.parametrize(
    "case",
    [
        {"attitude": (np.pi, 0, 0)},
        {"position": (0, 0, 11)},
        {"position": (0, 0, 9.9), "min_altitude": 0.2},
        {"position": (0, 0, -0.1), "wires": ["level -> dvl.surface"]},
    ],
    ids=["upside down", "buried", "too near", "in the air"],
)
@pytest.mark.parametrize("is_grid", [False, True])
def test_no_lock(sounded, write, case, is_grid):
    flat = write("flat.csv", "north,east,depth\n0,0,10\n0,1,10\n1,0,10\n1,1,10\n")
    assert np.isnan(sounded({"file": flat.name} if is_grid else {"depth": 10}, **case)["dvl.beams"]).all()


@pytest.mark.parametrize(
    "text",
    [
        SMALL,
        SMALL.replace(",", "\t"),
        "\ufeffNorth (m); East (m); Depth (m)\r\n" + SMALL[17:].replace(",", "; ") + "\n",
    ],
)
def test_a_grid_is_bilinear_and_level_beyond_its_edges(driven, tmp_path, text):
    (tmp_path / "bed.csv").write_text(text, encoding="utf-8", newline="")
    result = driven({"type": "Seabed", "file": "bed.csv"}, position=[[1, 2, 0], [1e9, -5, 0], [np.nan, 0, 0]]).run()
    np.testing.assert_allclose(result["block.depth"].values, [12.5, 11, np.nan])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALL.replace("2,0,11\n", ""), "no depth at north 2, east 0"),
        (SMALL + "\n0,4,3\n", "bed.csv:7: .* given a depth already"),
        (SMALL.replace("12", "deep"), "bed.csv:3: depth is 'deep'"),
        (SMALL.replace("12", ""), "bed.csv:3: depth is ''"),
        (SMALL + "9,0,1\n9,4,1\n", "north must take two or more evenly spaced"),
        (SMALL.replace(",1", ",-1"), "change the sign"),
        (SMALL.replace("depth", "depth (ft)"), "bed.csv:1: the first line must name"),
        ("", "cannot be read"),
    ],
)
def test_mistakes_in_a_file(driven, write, text, message):
    with pytest.raises(DiagramError, match=message):
        driven({"type": "Seabed", "file": write("bed.csv", text).name}, position="[0, 0, 0]")


def test_mistakes_in_a_diagram(driven):
    with pytest.raises(DiagramError, match="either depth"):
        driven({"type": "Seabed"}, position="[0, 0, 0]")
    with pytest.raises(DiagramError, match="ranging needs a Seabed"):
        driven({"type": "DVL", "ranging": True}, velocity="[0, 0, 0]")
    with pytest.raises(DiagramError, match="needs the inputs position and quaternion"):
        driven({"type": "DVL"}, velocity="[0, 0, 0]", surface="0")
