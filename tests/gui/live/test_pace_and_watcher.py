import pytest

from seablocks.gui.editor.watcher import Watcher
from seablocks.gui.scope.live import pace


@pytest.mark.parametrize("speed", [0.1, 1, 20])
def test_the_pace_keeps_to_its_speed_and_makes_up_no_long_stall(monkeypatch, speed):
    clock, ticks, pacer = [0.0], 0, pace.Pace()
    monkeypatch.setattr(pace, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    pacer.speed = speed
    for frame in range(1001):
        clock[0] = frame / 100 + 60 * (frame > 500)
        ticks += (due := pacer.ticks_due(ticks * 0.01, 0.01))
        pacer.took(due, 0.005 * due / 20, 0)
    assert ticks * 0.01 == pytest.approx(10 * speed, abs=0.02 * speed + 0.01 * pacer.longest + 0.02)


def test_a_change_is_told_once_when_the_writing_has_ended(write):
    watcher, file = Watcher(), write("a.yaml", "1")
    watcher.watch([file])
    assert not watcher.has_changed()
    for text in ("12", "123"):
        file.write_text(text)
        assert not watcher.has_changed()
    assert [watcher.has_changed(), watcher.has_changed()] == [True, False]
    file.write_text("1234")
    watcher.ignore_change(file)
    assert [watcher.has_changed(), watcher.has_changed()] == [False, False]
