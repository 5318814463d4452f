import pytest

from seablocks.runner import DiagramError, UsageError, bundled, load
from seablocks.runner.document.editing import ConflictError

TEXT = "time: {step: 1, stop: 1}\nparameters: {k: 1}\nblocks:\n  c: {type: Constant, value: k}\nreport: {c: c}\n"


@pytest.fixture
def edited(write, editor):
    opened = editor(write("d.yaml", TEXT))
    opened.at().set(("parameters", "k"), 2)
    return opened


def test_an_edit_from_outside_is_merged_and_is_not_undone(edited):
    theirs = TEXT.replace("stop: 1", "stop: 5") + "# mine\n"
    edited.file.write_text(theirs)
    edited.draft.save()
    assert edited.file.read_text() == theirs.replace("k: 1", "k: 2")
    edited.draft.undo()
    edited.draft.save()
    assert edited.file.read_text() == theirs


@pytest.mark.parametrize("theirs", [TEXT.replace("k: 1", "k: 3").encode(), TEXT.encode("utf-16")])
def test_an_edit_of_the_same_line_is_never_overwritten(edited, theirs, tmp_path):
    edited.file.write_bytes(theirs)
    with pytest.raises(ConflictError, match="nothing was saved"):
        edited.draft.save()
    with pytest.raises(ConflictError):
        edited.draft.save_as(edited.file, [])
    assert load(edited.draft.save_as(tmp_path / "mine.yaml", [])).run().report["c"] == 2
    assert edited.file.read_bytes() == theirs


def test_a_file_that_was_deleted_meanwhile_is_written_again(edited):
    edited.file.unlink()
    edited.draft.save()
    assert edited.file.read_text() == TEXT.replace("k: 1", "k: 2")


def test_a_new_subsystem_does_not_replace_a_file_that_has_appeared(edited, write):
    edited.group(["c"], "part")
    other = write("part.yaml", "# someone's")
    with pytest.raises(ConflictError):
        edited.draft.save()
    assert (other.read_text(), edited.file.read_text()) == ("# someone's", TEXT)


def test_a_diagram_is_not_saved_over_its_own_subsystem(edited):
    edited.group(["c"], "part")
    edited.draft.save()
    with pytest.raises(UsageError, match="own files"):
        edited.draft.save_as(edited.file.with_name("part.yaml"), edited.diagram().files)


def test_line_ends_and_the_byte_order_mark_stay(tmp_path, editor):
    (file := tmp_path / "d.yaml").write_bytes(before := ("\ufeff" + TEXT.replace("\n", "\r\n")).encode())
    edited = editor(file)
    edited.at().add("Clock")
    assert edited.diagram().run().report["c"] == 1
    edited.draft.save()
    assert file.read_bytes() == before.replace(b"report", b"  clock: {type: Clock}\r\nreport")


def test_a_bundled_diagram_is_saved_elsewhere_with_its_parts(editor, tmp_path, write):
    edited = editor(bundled()["subsystem"])
    needed = edited.diagram().files
    edited.at().set(("seed",), 3)
    with pytest.raises(DiagramError, match="bundled"):
        edited.draft.save()
    write("taken/parts/servo.yaml", "# someone's")
    with pytest.raises(UsageError, match="would be overwritten"):
        edited.draft.save_as(tmp_path / "taken" / "mine.yaml", needed)
    assert load(edited.draft.save_as(tmp_path / "mine.yaml", needed)).run().provenance.seed == 3
