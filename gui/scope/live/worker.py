"""The thread that loads, compiles and simulates, so that the window never waits."""

import math
import queue
import threading
import time
import traceback
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from typing import Any

from ....runner import DiagramError
from .driver import Driver
from .news import Mistake, News

_SECONDS_UNNOTICED = 0.15
_MOST_UNREAD = 16
"""With a bound on a stretch's bytes, this bounds the memory on its way to a window that is slow to read it."""

Command = Callable[[Driver], object]


class Worker:
    def __init__(self, seed: int | None, run: int, paused: bool) -> None:
        self._driver = Driver(seed, run, paused, self._tell)
        self._news: queue.Queue[News] = queue.Queue(_MOST_UNREAD)
        self._commands: dict[Hashable, Command] = {}
        self._called = threading.Condition()
        self._is_closed = False
        self._busy_since = math.inf
        self._thread = threading.Thread(target=self._serve, name="simulation", daemon=True)
        self._thread.start()

    @property
    def is_slow_to_obey(self) -> bool:
        return time.monotonic() - self._busy_since > _SECONDS_UNNOTICED

    def send(self, command: Command, replaces: Hashable = None) -> None:
        """A command takes the place of one that still waits under the same key, as with a slider's earlier values."""
        with self._called:
            self._commands.pop(replaces, None)
            self._commands[replaces or object()] = command
            self._called.notify()

    def news(self, wait: float) -> Iterator[News]:
        """What has come so far. If that is nothing, wait up to some seconds for it."""
        with suppress(queue.Empty):
            yield self._news.get(timeout=wait)
        for _ in range(self._news.qsize()):
            yield self._news.get_nowait()

    def close(self) -> None:
        self._is_closed = True
        self.send(lambda _: None)
        self._thread.join(2)  # A user's own block may never return.

    def _tell(self, news: News) -> None:
        while not self._is_closed:
            with suppress(queue.Full):
                return self._news.put(news, timeout=0.05)

    def _serve(self) -> None:
        wait = None
        while not self._is_closed:
            with self._called:
                self._called.wait_for(lambda: self._commands, wait)
                commands, self._commands = self._commands, {}
            for command in commands.values():
                self._busy_since = time.monotonic()
                self._attempt(command)
            self._busy_since = math.inf
            wait = self._attempt(Driver.work)

    def _attempt(self, command: Command) -> Any:
        try:
            return command(self._driver)
        except DiagramError as error:
            self._tell(Mistake(str(error)))
        except Exception as error:  # The window must not seem to hang.
            traceback.print_exc()
            self._tell(Mistake(f"{type(error).__name__}: {error}"))
            self._driver.pause()
        return None
