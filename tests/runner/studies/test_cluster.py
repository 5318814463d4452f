"""A real Dask scheduler and two workers, on loopback."""

import json
import logging
import shutil
import subprocess
import sys
import time

import pandas as pd
import pytest

from seablocks.runner import UsageError, load

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, processes = tmp_path_factory.mktemp("cluster"), []

    def start(*arguments):
        words = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--scheduler-file", "scheduler.json"]
        options = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen([*words, *options], cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        with distributed.Client(scheduler_file=str(folder / "scheduler.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, json.loads((folder / "scheduler.json").read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_the_command_gives_the_local_table(cluster, command, repository, write, tmp_path):
    diagram = repository / "benchmarks" / "rov_sensors.yaml"
    write(
        "study.yaml",
        f"diagram: {diagram}\nruns: 30\nparameters: {{time.stop: 5}}\nvary: {{speed: {{normal: [0, 0.2]}}}}",
    )
    done = command("batch", "study.yaml", "-o", "out", "--scheduler", cluster[1])
    assert done.returncode == 0, done.stderr
    local = load(diagram, {"time.stop": 5}).batch(30, {"speed": {"normal": [0, 0.2]}}, workers=1)
    assert pd.read_parquet(tmp_path / "out" / "table.parquet").equals(local.table)


def test_files_travel_and_a_worker_may_die_half_way(cluster, with_python, tmp_path):
    client, _, workers = cluster
    settings = {"vary": {"k": range(60)}, "parameters": {"pause": 0.03}}
    local = with_python.batch(**settings | {"parameters": {"pause": 0}}, workers=1).table

    def progress(done, total):
        if (tmp_path / "own").exists():  # from here on, the workers cannot be reading these
            shutil.rmtree(tmp_path / "own")
            (tmp_path / "offset.txt").unlink()
        if done >= total / 2 and workers[0].poll() is None:
            workers[0].kill()
            time.sleep(0.1)

    assert with_python.batch(**settings, client=client, progress=progress).table.equals(local)
    assert workers[0].poll() is not None


def test_a_scheduler_with_no_workers_says_so_and_one_that_dies_is_named(decay, tmp_path, caplog):
    words = [sys.executable, "-m", "dask", "scheduler", "--host", "127.0.0.1", "--port", "0", "--no-dashboard"]
    words += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", tmp_path / "scheduler.json"]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as scheduler:

        def kill_on_hearing(record):
            scheduler.kill()
            return True

        logging.getLogger("seablocks").addFilter(kill_on_hearing)
        try:
            with (
                distributed.Client(scheduler_file=str(tmp_path / "scheduler.json"), timeout=60) as client,
                pytest.raises(UsageError, match=r"connection to the scheduler at tcp://127\.0\.0\.1:\d+ was lost"),
            ):
                decay.batch(8, client=client, folder=tmp_path / "out")
        finally:
            logging.getLogger("seablocks").removeFilter(kill_on_hearing)
            scheduler.kill()
    assert "has no workers" in caplog.text
