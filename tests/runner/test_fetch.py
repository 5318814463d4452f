import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from seablocks.runner.fetch import SNAPIR_CHECKSUMS, fetch_snapir

FILES = {
    "Trajectory1/DVL_trajectory1.csv": ("0c4fca0c00727a0bf9a343d2af3101200ac9aeaa", b"made-up pings"),
    "Trajectory1/IMU_trajectory1.csv": ("c2168ede00642f37019f4e856050f30b08d8de06", b"made-up samples"),
}


@pytest.fixture
def refusals():
    """The statuses that the server gives before any file."""
    return []


@pytest.fixture
def fetch(tmp_path, monkeypatch, refusals):
    """fetch_snapir, aimed at a loopback server that serves tmp_path/site."""
    monkeypatch.setenv("SEABLOCKS_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, (commit, content) in FILES.items():
        file = tmp_path / "site" / commit / "Data" / name
        file.parent.mkdir(parents=True)
        file.write_bytes(content)
    checksums = tmp_path / "checksums.txt"
    checksums.write_text("".join(f"{name} {hashlib.sha256(data).hexdigest()}\n" for name, (_, data) in FILES.items()))

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if not refusals:
                return super().do_GET()
            self.send_response(refusals.pop())
            self.send_header("Retry-After", "7")
            return self.end_headers()

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield partial(fetch_snapir, f"http://127.0.0.1:{server.server_port}", checksums)
        server.shutdown()


def test_each_file_comes_from_its_commit(fetch, tmp_path):
    reported = []
    folder = fetch(reported.append)
    assert folder == tmp_path / "data" / "snapir"
    assert reported == list(FILES)
    assert [(folder / name).read_bytes() for name in FILES] == [content for _, content in FILES.values()]


def test_only_a_damaged_file_is_fetched_again(fetch, tmp_path):
    damaged = fetch() / "Trajectory1/DVL_trajectory1.csv"
    damaged.write_text("cut sh")
    next(tmp_path.glob("site/**/IMU_*")).unlink()
    fetch()
    assert damaged.read_bytes() == b"made-up pings"


def test_a_download_with_the_wrong_checksum_is_not_kept(fetch, tmp_path):
    next(tmp_path.glob("site/**/DVL_*")).write_text("something else")
    with pytest.raises(ValueError, match=r"DVL_trajectory1\.csv.*does not match"):
        fetch()
    assert not list(tmp_path.glob("data/**/*.csv"))


def test_a_missing_file_names_its_address(fetch, tmp_path):
    next(tmp_path.glob("site/**/IMU_*")).unlink()
    with pytest.raises(ValueError, match=r"could not fetch http://127.*IMU_trajectory1\.csv.*404"):
        fetch()


def test_a_busy_server_is_given_the_time_that_it_asks_for(fetch, refusals, monkeypatch):
    waits, notes = [], []
    monkeypatch.setattr("time.sleep", waits.append)
    refusals += [503, 429, 429]
    assert len(list(fetch(on_wait=notes.append).rglob("*.csv"))) == 2
    assert waits == [7, 7, 7] and "429" in notes[0]


def test_a_server_that_stays_busy_is_given_up(fetch, refusals, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    refusals += [429] * 100
    with pytest.raises(ValueError, match="429"):
        fetch()


def test_the_checksums_cover_three_files_of_thirteen_missions():
    names = {line.split()[0] for line in SNAPIR_CHECKSUMS.read_text().splitlines()}
    assert names == {f"Trajectory{n}/{kind}_trajectory{n}.csv" for n in range(1, 14) for kind in ("DVL", "GT", "IMU")}
