"""Where chunks run: on threads, which native code frees from the GIL, in processes, or on a Dask cluster."""

import logging
import os
import pickle
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..document.documents import Files
from ..errors import UsageError
from ..extras import require_extra
from ..model.reading.failures import describe_failure
from ..results.provenance import installed_version
from .shipping import dumps, pack
from .work import Chunk, Job, Outcome, do_chunk

Submit = Callable[[Chunk], "Future[Outcome]"]
_CLUSTER_PATIENCE = 20
_SECONDS_BETWEEN_LOOKS = 2
_KEPT = "With a folder, finished runs are kept, and starting the study again goes on from there."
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
    def explaining_failure(self) -> AbstractContextManager[None]:
        """Turn the loss of the workers themselves into a message."""

    def while_waiting(self) -> None:  # noqa: B027
        """Called often while no chunk comes back."""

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

    @contextmanager
    def explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except BrokenExecutor as error:
            raise UsageError(
                "A worker process ended abruptly: a plain-Python block crashed or left the program, or the system "
                f"killed it, perhaps for want of memory. {_KEPT}"
            ) from error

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
        if not isinstance(self._client, distributed.Client) or self._client.status != "running":
            raise UsageError(f"`client` must be a scheduler's address or an open Dask client, not {client!r:.60}.")
        self._executor, self._address = self._client.get_executor(pure=False), self._client.scheduler_info()["address"]
        self._next_look, self._had_workers = time.monotonic() + _SECONDS_BETWEEN_LOOKS, True

    def _threads(self) -> int:
        if self._client.status != "running":
            raise ConnectionError("the connection was closed")
        return sum(self._client.nthreads().values())

    def count(self) -> int:
        return max(1, self._threads())

    def while_waiting(self) -> None:
        if time.monotonic() > self._next_look:
            has_workers = self._threads() > 0
            if self._had_workers and not has_workers:
                logging.getLogger("seablocks").warning(
                    f"The scheduler has no workers. Waiting for one; start it with `dask worker {self._address}`."
                )
            self._next_look, self._had_workers = time.monotonic() + _SECONDS_BETWEEN_LOOKS, has_workers

    def take(self, job: Job, files: Files) -> Submit:
        # As a task's result it is sent once to each worker, and unlike scattered data it outlives one that dies.
        shared = self._client.submit(bytes, _packed(job, files, with_files=True), pure=False)
        return partial(self._executor.submit, _do_packed, installed_version(), shared)

    @contextmanager
    def explaining_failure(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker as error:
            cause = "a plain-Python block crashes, or they run out of memory"
            raise UsageError(f"Several workers died on the same runs. Perhaps {cause}. {_KEPT}") from error
        except Exception as error:
            from distributed.comm.core import CommClosedError

            if self._client.status == "running" and not isinstance(error, CommClosedError):
                raise
            raise UsageError(f"The connection to the scheduler at {self._address} was lost. {_KEPT}") from error

    def close(self) -> None:
        with suppress(Exception):  # with the scheduler gone, there is nothing to cancel
            if self._client.status == "running":
                self._executor.shutdown(wait=False)
        if self._is_ours:
            log = logging.getLogger("distributed.client")  # it prints a traceback if closed while it reconnects
            was_disabled, log.disabled = log.disabled, True
            try:
                self._client.close()
            finally:
                log.disabled = was_disabled


def _ignore_interrupts() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the study's own process stops its workers


def _packed(job: Job, files: Files, with_files: bool) -> bytes:
    return dumps((job._replace(python={}), pack(job.python, files, with_files)))


@lru_cache(maxsize=8)
def _unpacked(packed: bytes) -> tuple[Job, TemporaryDirectory | None]:
    """The job, compiled for this processor, and the folder of its files, which goes when the job is forgotten."""
    job, parcel = pickle.loads(packed)
    folder = TemporaryDirectory(prefix="seablocks-") if parcel.files else None
    try:
        job = job._replace(python=parcel.unpack(Path(folder.name) if folder else None))
    except Exception as error:
        raise UsageError(f"A worker could not load a plain-Python block: {describe_failure(error)[0]}") from error
    _ = job.program.kernel
    return job, folder


def _do_packed(version: str, packed: bytes, chunk: Chunk) -> Outcome:
    if version != installed_version():
        raise UsageError(f"A worker has seablocks {installed_version()}, and this study was started with {version}.")
    with _unpacking:
        job, _folder = _unpacked(packed)
    return do_chunk(job, chunk)
