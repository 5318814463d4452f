import pytest
from PySide6.QtCore import Qt

from seablocks.runner import load


def edit(file, old, new):
    """As editors save: to another file, which then takes this one's place."""
    assert old in file.read_text()
    (spare := file.with_suffix(".tmp")).write_text(file.read_text().replace(old, new))
    spare.replace(file)


def test_saving_runs_again_with_the_previous_run_behind_and_a_mistake_leaves_the_last_good_run(user, ramp):
    window = user.open(ramp)
    user.drop(["noise"], window.stack.new_plot_target)
    with user.awaiting_new_run():
        edit(ramp, "slope: 2", "slope: 3")
    assert user.drawn("y")[1][-1] == pytest.approx(30)
    assert user.drawn("y", "previous")[1][-1] == pytest.approx(20)
    assert window.stack.contents() == [["y"], ["held"], ["noise"]]

    good = user.session.current
    edit(ramp, "type: Integrator", "type: <b>Integrater")
    user.until(window.notices.mistake.isVisible)
    assert "ramp.yaml:5: y: there is no block type '<b>Integrater'" in window.notices.mistake.text()
    assert window.notices.mistake.textFormat() == Qt.TextFormat.PlainText
    assert user.session.current is good
    with user.awaiting_new_run():
        edit(ramp, "<b>Integrater", "Integrator, initial: 1")
    assert not window.notices.mistake.isVisible()
    assert user.session.current.report["last"] == pytest.approx(31)


def test_a_subsystem_is_followed_and_a_tuned_value_lasts_until_the_file_changes_it(user, write):
    part = write("part.yaml", "parameters: {k: 0}\noutputs: {out: c}\nblocks: {c: {type: Constant, value: k + 1}}")
    text = "time: {step: 1, stop: 1}\nparameters: {k: 10}\nblocks: {p: {type: part.yaml, k: k}}\nreport: {p: p}"
    window = user.open(top := write("top.yaml", text))
    with user.awaiting_new_run():
        user.type_into(window.parameters.rows["k"].field, "20")
    with user.awaiting_new_run():
        edit(part, "k + 1", "k + 2")
    assert user.session.current.report["p"] == 22
    with user.awaiting_new_run():
        edit(top, "k: 10", "k: 30")
    assert user.session.current.report["p"] == 32


def test_a_mistake_in_the_scope_section_is_shown_and_the_rest_is_used(user, ramp):
    edit(ramp, "[[y], [held]]", "[[y], [hled]]")
    window = user.open(ramp)
    assert "ramp.yaml:11: there is no block 'hled'. Did you mean 'held'?" in window.notices.mistake.text()
    assert window.stack.contents() == [["y"]]


def test_the_layout_is_saved_on_request_only(user, ramp):
    edit(ramp, "[[y], [held]]", '[["noise[:]"], [y]]\n  speed: unlimited')
    before = ramp.read_text()
    window = user.open(ramp)
    user.drop(["held"], window.stack.plots[1])
    assert ramp.read_text() == before
    user.press(Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    assert ramp.read_text().partition("scope:")[0] == before.partition("scope:")[0]
    assert load(ramp).scope == {"plots": [["noise[:]"], ["y", "held"]], "speed": "unlimited"}
