import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from seablocks.gui.scope.panels.camera import Camera

GLIDING = """
    time: {step: 0.1, stop: 10}
    blocks:
      rov: {type: ROV, mass: 10, inertia: 1, initial_attitude: [0, 0, 90 * deg], initial_velocity: [2, 0, 0]}
      sea: {type: Current, speed: 0.3}
      goal: {type: Constant, value: [1, 20, 3]}
      pid: {type: PID, kp: 1}
    connections: [sea -> rov.current, goal -> pid.setpoint, rov.position -> pid.measurement]
"""


def middle_of(image, test):
    found = [
        (x, y) for x in range(0, image.width(), 2) for y in range(0, image.height(), 2) if test(image.pixelColor(x, y))
    ]
    return np.mean(found, axis=0)


def test_the_track_and_the_vehicle_follow_the_time_cursor(user, write):
    window = user.open(write("gliding.yaml", GLIDING))
    assert user.session.layout.vehicle == ("rov.position", "rov.quaternion", "goal", "sea")
    places = []
    for time in (2, 8):
        user.move(user.canvas().viewport(), user.point_at(time))
        point, heading, _ = window.track.map.marks[0]
        assert (point.x(), point.y(), heading) == pytest.approx((2 * time, 0, np.pi / 2), abs=0.05)
        image = window.vehicle.grab().toImage()
        yellow = middle_of(image, lambda colour: 38 < colour.hue() < 48 and colour.saturation() > 200)
        places.append(yellow)
    assert places[1][0] - places[0][0] > window.vehicle.width() / 4  # East is to the right.
    before = window.vehicle.grab().toImage()
    user.drag(window.vehicle, QPoint(50, 50), QPoint(150, 50))
    assert window.vehicle.grab().toImage() != before


def test_seen_from_above_and_facing_north_the_scene_is_a_map():
    camera = Camera()
    camera.bearing, camera.dip = 0, np.pi / 2
    camera.aim(np.array([[-1.0, -1, 0], [1, 1, 0]]), np.zeros(3), 100, 100)
    assert camera.project(np.array([[1.0, 0, 0], [0, 1, 0]])) == pytest.approx(np.array([[50, 0], [100, 50]]))


def test_a_click_on_a_wire_plots_it_and_a_subsystem_opens(user, write):
    write("part.yaml", "inputs: [u]\noutputs: {y: g}\nblocks: {g: {type: Gain, gain: 2}}\nconnections: ['u[1] -> g']")
    text = """
        time: {step: 1, stop: 2}
        blocks: {c: {type: Constant, value: [5, 6, 7]}, part: {type: part.yaml}, sink: {type: Gain, gain: 1}}
        connections: ["c[1:] -> part.u", part -> sink]
        scope: {plots: [sink]}
    """
    window = user.open(write("top.yaml", text))
    diagram = window.diagram

    def click(x, y, modifier=Qt.KeyboardModifier.NoModifier):
        user.click(diagram, diagram.placement().map(QPointF(x, y)).toPoint(), modifier)

    def box(name):
        return next(box for box in diagram.picture.boxes if box.name == name)

    def click_wire_into(name, *modifier):
        tips = [head[0] for wire in diagram.picture.wires for head in wire.arrowheads]
        x, y = next(tip for tip in tips if tip[0] == pytest.approx(box(name).x))
        click(x - 10, y, *modifier)

    click_wire_into("part")
    assert window.stack.contents() == [["sink"], ["c[1]", "c[2]"]]
    click(box("part").x + 9, box("part").y + 9)
    assert [box.name for box in diagram.picture.boxes] == ["u", "g", "outputs.y"]
    click_wire_into("g")
    click_wire_into("outputs.y", Qt.KeyboardModifier.ShiftModifier)
    assert [entry.value for entry in window.stack.plots[1].legend.entries] == [7, 14]
    height = diagram.height()
    user.click(window.transport.widgetForAction(window.commands.actions["edit"]))
    assert diagram.height() > 1.8 * height
    user.click(diagram.up)
    assert diagram.path == "" and not diagram.up.isVisible()
