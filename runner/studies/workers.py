"""Where chunks run: on threads, which native code frees from the GIL, in processes, or on a Dask cluster."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..document.documents import Files
from ..errors import UsageError
from ..extras import require_extra
from ..results.provenance import installed_version
from .shipping import needed_files, unpack_files
from .work import Chunk, Job, Outcome, do_chunk

Submit = Callable[[Chunk], "Future[Outcome]"]
_CLUSTER_PATIENCE = 20
_IDLE_SECONDS = 30
"""After this a worker process ends by itself, as it must if the study's own process was killed."""
_unpacking = threading.Lock()


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(ABC):
    @abstractmethod
    def count(self) -> int:
        """How many chunks can run at once now. On a cluster, workers come and go."""

    @abstractmethod
    def take(self, job: Job, files: Files) -> Submit:
        """Get ready for a job, and give the function that submits its chunks."""

    @abstractmethod
    def close(self) -> None:
        """Stop whatever is still running."""


class Local(Workers):
    def __init__(self, count: int) -> None:
        self._count, self._cancel = count, threading.Event()
        self._threads = ThreadPoolExecutor(count)
        self._processes: Any = None

    def count(self) -> int:
        return self._count

    def take(self, job: Job, files: Files) -> Submit:
        if not job.python or self._count == 1:
            _ = job.program.kernel  # compiled once here, and not by each thread
            return lambda chunk: self._threads.submit(do_chunk, job, chunk, self._cancel)
        if self._processes is None:
            import loky  # whose workers, unlike multiprocessing's, do not import the user's script again

            self._processes = loky.ProcessPoolExecutor(
                self._count, timeout=_IDLE_SECONDS, initializer=_ignore_interrupts
            )
        return partial(self._processes.submit, _do_packed, installed_version(), _packed(job, files, with_files=False))

    def close(self) -> None:
        self._cancel.set()
        self._threads.shutdown(cancel_futures=True)
        if self._processes:
            self._processes.shutdown(kill_workers=True)


class Cluster(Workers):
    def __init__(self, client: Any) -> None:
        """`client` is a Dask client, or a scheduler's address."""
        require_extra("cluster", "A study on a cluster")
        import distributed

        self._is_ours = isinstance(client, str)
        try:
            self._client: Any = distributed.Client(client, timeout=_CLUSTER_PATIENCE) if self._is_ours else client
        except (OSError, ValueError) as error:
            raise UsageError(f"No Dask scheduler answers at {client}: {error}") from None
        self._executor = self._client.get_executor(pure=False)

    def count(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def take(self, job: Job, files: Files) -> Submit:
        # As a task's result it is sent once to each worker, and unlike scattered data it outlives one that dies.
        shared = self._client.submit(bytes, _packed(job, files, with_files=True), pure=False)
        return partial(self._executor.submit, _do_packed, installed_version(), shared)

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        if self._is_ours:
            self._client.close()


def _ignore_interrupts() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the study's own process stops its workers


def _packed(job: Job, files: Files, with_files: bool) -> bytes:
    import cloudpickle

    python = {path: recipe.packed(files) for path, recipe in job.python.items()}
    return cloudpickle.dumps((job._replace(python=python), needed_files(python, files) if with_files else {}))


@lru_cache(maxsize=8)
def _unpacked(packed: bytes) -> tuple[Job, TemporaryDirectory | None]:
    """The job, compiled for this processor, and the folder of its files, which goes when the job is forgotten."""
    import cloudpickle

    (job, files), folder = cloudpickle.loads(packed), None
    if files:
        folder = TemporaryDirectory(prefix="seablocks-")
        places = unpack_files(files, Path(folder.name))
        job = job._replace(python={path: recipe.moved(places) for path, recipe in job.python.items()})
    _ = job.program.kernel
    return job, folder


def _do_packed(version: str, packed: bytes, chunk: Chunk) -> Outcome:
    if version != installed_version():
        raise UsageError(f"A worker has seablocks {installed_version()}, and this study was started with {version}.")
    with _unpacking:
        job, _folder = _unpacked(packed)
    return do_chunk(job, chunk)
