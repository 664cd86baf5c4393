"""The Celery worker of one queue, with its pool of processes.

Linux forks those processes. macOS spawns them as new interpreters, which know only what is in a
pickle. So all that a process needs is made from a `Duty`, in whichever process that is.
"""

import os
import signal
import socket
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import billiard.pool
from celery import platforms, signals
from celery.utils.log import get_multiprocessing_logger

from sia_shared import logs
from sia_shared.queue.app import TASK, App
from sia_shared.queue.backend import Backend
from sia_shared.queue.step import Handlers
from sia_shared.queue.worker import Worker
from sia_shared.settings import Settings
from sia_shared.wire.messages import QUICK

REST_SECONDS = 20
"""A slow queue's process is replaced after so long without work, which gives its memory back."""
ALWAYS_READY = (*QUICK, "search")
"""The queues that people wait on, whose processes load at the start and never rest."""

Loader = Callable[[], Handlers]
"""Imports and warms what a queue needs, in the pool's process. It must be fit to be pickled."""


@dataclass(frozen=True)
class Duty:
    """What a worker is to do. Its `start_method` is "fork" or "spawn"."""

    service: str
    queue: str
    load: Loader
    settings: Settings
    start_method: str


def work(duty: Duty, processes: int) -> None:
    """Run the queue's worker until a signal stops it."""
    # Celery warns root of pickled messages, which it is never allowed to accept here.
    warnings.filterwarnings("ignore", category=platforms.SecurityWarning)
    _WorkingApp(duty).Worker(
        hostname=f"{duty.queue}.{os.getpid()}@{socket.gethostname()}",
        queues=[f"sia.{duty.queue}"],
        pool_cls="prefork",
        pool_start_method=duty.start_method,
        concurrency=processes,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    ).start()


class _WorkingApp(App):
    def __init__(self, duty: Duty) -> None:
        super().__init__(duty.settings)
        self._duty, process = duty, _Process(duty)
        if duty.start_method == "spawn":
            logs.configure(duty.service, duty.settings.log_level)
        signals.worker_process_init.connect(process.start, weak=False)
        signals.setup_logging.connect(_keep_our_logging)
        settings = duty.settings
        seconds = settings.quick_seconds if duty.queue in QUICK else settings.slow_seconds

        def wake() -> None:
            process.wake()

        self.task(wake, name=TASK, time_limit=seconds)

    def __reduce__(self) -> tuple[Any, ...]:
        """Celery's own pickle of an app leaves out its tasks and signals."""
        return _WorkingApp, (self._duty,)


class _Process:
    """What one process of the pool does."""

    def __init__(self, duty: Duty) -> None:
        self._duty, self._handlers, self._working = duty, cache(duty.load), threading.Lock()
        self._worker = cache(
            lambda: Worker(Backend.open(duty.settings), duty.queue, self._handlers)
        )

    def start(self, **_: object) -> None:
        _leave_promptly()
        if self._duty.queue in ALWAYS_READY:
            self._handlers()
        else:
            signal.signal(signal.SIGALRM, self._rest)
        self._worker()

    def wake(self) -> None:
        with self._working:
            self._worker().shift()
            if self._duty.queue not in ALWAYS_READY:
                signal.alarm(REST_SECONDS)

    def _rest(self, *_: object) -> None:
        if not self._working.locked():
            os._exit(billiard.pool.EX_RECYCLE)


def _keep_our_logging(**_: object) -> None:
    """Having a receiver stops Celery from setting logging up its own way."""
    logger = get_multiprocessing_logger()
    logger.propagate = True
    logger.handlers.clear()  # a spawned process starts with one


def _leave_promptly() -> None:
    """Have this process wait a second, and not thirty, for Celery to read its last result.

    Celery never reads that of a wake-up which it sent as it was stopping. It holds nothing.
    """
    billiard.pool.GUARANTEE_MESSAGE_CONSUMPTION_RETRY_LIMIT = 10
    get_multiprocessing_logger().addFilter(
        lambda record: "all messages were consumed" not in str(record.msg)
    )
