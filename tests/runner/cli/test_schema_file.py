import errno
import os
from pathlib import Path

import pytest

from seablocks.runner.cli.schema import schema
from seablocks.runner.errors import UsageError
from seablocks.runner.files import replacing


def test_a_failed_write_leaves_the_old_schema(write, monkeypatch):
    old = write("schema.json", "{}")

    def fill_the_disk(path, *_, **__):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(UsageError, match="No space left"):
        schema(old)
    assert old.read_text() == "{}"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with replacing(pipe) as path:
        assert path == pipe
    assert pipe.is_fifo()
