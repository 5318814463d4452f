import pickletools
import sys

import pytest

from seablocks.runner import UsageError, load_study
from seablocks.runner.studies import workers


def test_a_worker_process_that_dies_is_named_and_finished_runs_are_kept(diagram_from, tmp_path):
    own = """
        import os
        from seablocks.blocks import PythonBlock
        class Crash(PythonBlock):
            k: float = 0
            def output(self):
                return os._exit(1) if self.k == 39 else self.k
    """
    case = diagram_from("python: [own.py]\ntime: {step: 1, stop: 1}\nblocks: {y: {type: Crash}}", {"own.py": own})
    with pytest.raises(UsageError, match="worker process ended abruptly"):
        case.batch(vary={"y.k": range(40)}, workers=2, folder=tmp_path / "out")
    assert 0 < len(load_study(tmp_path / "out").table) < 40


def test_what_a_worker_is_sent_holds_no_path_of_this_systems_own_kind(with_python, monkeypatch):
    sent = []

    def take(self, job, files, original=workers.Local.take):
        sent.append(workers._packed(job, files, with_files=True))
        return original(self, job, files)

    monkeypatch.setattr(workers.Local, "take", take)
    with_python.batch(2, workers=1)
    assert "Path" in [argument for _, argument, _ in pickletools.genops(sent[0])]
    assert b"PosixPath" not in sent[0] and b"WindowsPath" not in sent[0]


def test_commands_are_quoted_for_windows(decay, monkeypatch):
    study = decay.batch(vary={"start": [[1, 2]]}, parameters={"rate": "2 * pi"})
    study.description["diagram"] = r"C:\My dives\case.yaml"
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        command = study.command(0)
    assert command == (
        r'seablocks run "C:\My dives\case.yaml" --seed 0 --run 0' + """ --set "rate='2 * pi'" --set "start=[1, 2]\""""
    )
