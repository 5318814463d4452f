"""The files that blocks read stay as they were when the diagram was loaded."""

import shutil

import pytest

from seablocks.runner import DiagramError, UsageError, load
from seablocks.runner.document import documents

OWN = """
    from pathlib import Path
    from pydantic import BaseModel
    from seablocks.blocks import Block, PythonBlock

    class Entry(BaseModel):
        file: Path

    class Reader({base}):
        {field}

        def output(self):
            return float({path}.read_text())
"""
CASE = "python: [own.py]\ntime: {step: 1, stop: 1}\nparameters: {k: 1}\nblocks: {y: {type: Reader, %s}}\nreport: {y: y}"
WAYS = {
    "path": ("file: Path", "self.file", "file: data/a.db3"),
    "default": ("file: Path = Path('data/a.db3')", "self.file", ""),
    "list": ("files: list[Path]", "self.files[0]", "files: [data/a.db3]"),
    "mapping": ("files: dict[str, Path]", "self.files['a']", "files: {a: data/a.db3}"),
    "nested": ("entry: Entry", "self.entry.file", "entry: {file: data/a.db3}"),
    "bag": ("index: Path", "self.index.with_name('a.db3')", "index: data/metadata.yaml"),
    "folder": ("folder: Path", "(self.folder / 'a.db3')", "folder: data"),
}
REPLAY = """
    time: {step: 1, stop: 1}
    parameters: {k: 1}
    blocks: {r: {type: Replay, file: a.csv, columns: v}}
    report: {y: r}
"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def reader(diagram_from):
    def reader(way, base="Block"):
        field, path, given = WAYS[way]
        return diagram_from(
            CASE % given,
            {"own.py": OWN.format(base=base, field=field, path=path), "data/a.db3": "1", "data/metadata.yaml": ""},
        )

    return reader


@pytest.mark.parametrize("way", WAYS)
def test_a_compiled_block_reads_what_its_file_held(way, reader, write, tmp_path):
    case = reader(way)
    write("data/a.db3", "200")
    assert case.run({"k": 2}).report["y"] == 1
    assert load("case.yaml").run().report["y"] == 200
    shutil.rmtree("data")
    assert case.run({"time.stop": 3}).report["y"] == 1
    assert tmp_path / "data/a.db3" in case.files


@pytest.mark.parametrize("way", WAYS)
def test_an_edit_to_a_python_blocks_file_stops_its_runs_and_its_study(way, reader, write):
    case = reader(way, "PythonBlock")
    assert case.batch(folder="out", workers=1).table["y"][0] == 1
    write("data/a.db3", "200")
    for use in (case.run, case.start, case.batch):
        with pytest.raises(DiagramError, match="has changed since"):
            use()
    with pytest.raises(UsageError, match="different study"):
        load("case.yaml").batch(folder="out", workers=1)


def test_a_python_block_may_write_to_its_file(diagram_from, tmp_path):
    own = """
        from pathlib import Path
        from seablocks.blocks import PythonBlock
        class Reader(PythonBlock):
            file: Path
            def output(self, t):
                with self.file.open("a") as file:
                    return file.write(f"{t:g}")
    """
    case = diagram_from(CASE % "file: out.txt", {"own.py": own, "out.txt": "old "})
    case.run(), case.run({"k": 2})
    assert (tmp_path / "out.txt").read_text() == "old 0101"


def test_another_column_comes_from_the_log_as_it_was(diagram_from, write):
    case = diagram_from(REPLAY, {"a.csv": "t,v,w\n0,1,2"})
    write("a.csv", "t,v,w\n0,10,20")
    assert case.run({"r.columns": "w"}).report["y"] == 2


def test_a_log_that_is_too_large_to_keep_is_refused_once_it_changes(diagram_from, write, monkeypatch):
    monkeypatch.setattr(documents, "MOST_KEPT_BYTES", 5)
    case = diagram_from(REPLAY, {"a.csv": "t,v\n0,1"})
    write("a.csv", "t,v\n0,100")
    assert case.run().report["y"] == 1
    with pytest.raises(DiagramError, match=r"a\.csv has changed since .* Load the diagram again"):
        case.run({"k": 2})


def test_a_subsystem_in_an_override_is_read_as_it_is_now(diagram_from, write):
    case = diagram_from("time: {step: 1, stop: 1}\nblocks: {y: {type: Clock}}\nreport: {y: y}")
    for value in (5, 60):
        write("part.yaml", f"outputs: {{out: c}}\nblocks: {{c: {{type: Constant, value: {value}}}}}")
        assert case.run({"y.type": "part.yaml"}).report["y"] == value


def test_an_override_follows_the_working_folder_but_one_given_at_load_stays(diagram_from, write, monkeypatch, tmp_path):
    case = diagram_from(REPLAY, {"a.csv": "t,v\n0,1", "one/b.csv": "t,v\n0,2", "two/b.csv": "t,v\n0,3"})
    monkeypatch.chdir("one")
    loaded = load(case.file, {"r.file": "b.csv"})
    assert case.run({"r.file": "b.csv"}).report["y"] == 2
    monkeypatch.chdir(tmp_path / "two")
    assert case.run({"r.file": "b.csv"}).report["y"] == 3
    assert loaded.run({"k": 2}).report["y"] == 2


def test_a_study_and_a_stepped_run_keep_an_overrides_file(diagram_from, write):
    case = diagram_from(REPLAY, {"a.csv": "t,v\n0,1", "b.csv": "t,v\n0,2"})
    simulation = case.start({"r.file": "b.csv"})
    vary = {"time.stop": range(1, 7)}
    study = case.batch(
        1, vary, parameters={"r.file": "b.csv"}, workers=1, progress=lambda *_: write("b.csv", "t,v\n0,33")
    )
    assert study.table["y"].tolist() == [2] * 6
    simulation.set("k", 5)
    simulation.advance(1)
    assert simulation.result().report["y"] == 2


def test_a_result_is_not_saved_over_a_log_that_it_read(diagram_from, tmp_path):
    case = diagram_from(REPLAY, {"a.csv": "t,v\n0,1", "b.csv": "t,v\n0,2"})
    (tmp_path / "link.csv").symlink_to("b.csv")
    for name in ("a.csv", "b.csv", "link.csv"):
        with pytest.raises(UsageError, match="own files"):
            case.run({"r.file": "b.csv"}).save(name)
    case.run().save("b.csv")
    assert case.run({"r.file": "b.csv", "r.columns": "r"}).report["y"] == 1
