"""Runs a service: one Celery worker for its quick queue, and another for its slow one."""

import multiprocessing.connection
import os
import signal
import socket
import threading
import warnings
from collections.abc import Callable
from functools import cache

from billiard.pool import EX_RECYCLE
from celery import platforms, signals
from celery.utils.log import get_multiprocessing_logger

from sia_shared.errors import Unavailable
from sia_shared.queue.app import TASK, celery_app
from sia_shared.queue.job import Handlers
from sia_shared.queue.loop import Worker
from sia_shared.settings import Settings
from sia_shared.store.database import await_database
from sia_shared.store.store import Store
from sia_shared.wire.work import SERVICES

REST_SECONDS = 20
"""A slow queue's process is replaced after so long without work, which gives its memory back."""

Loader = Callable[[], Handlers]
"""Imports and warms what a queue needs. It runs after the fork, which models do not survive."""


def serve(service: str, settings: Settings, quick: Loader, slow: Loader, processes: int) -> None:
    """Until a signal stops both workers. If one stops unasked, so does the other: an error."""
    await_database(settings)
    # Celery warns root of pickled messages, which it is never allowed to accept here.
    warnings.filterwarnings("ignore", category=platforms.SecurityWarning)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # its banners; logs go to standard error
    quick_queue, slow_queue = SERVICES[service]

    def serve_slow() -> None:
        platforms.set_pdeathsig("SIGKILL")
        _work(settings, slow_queue, slow, 1, quick=False)

    second = multiprocessing.get_context("fork").Process(target=serve_slow)
    second.start()
    stopping, lost = threading.Event(), threading.Event()

    def follow() -> None:
        multiprocessing.connection.wait([second.sentinel])
        if not stopping.is_set():
            lost.set()
            os.kill(os.getpid(), signal.SIGTERM)

    def stop_second(**_: object) -> None:
        if not stopping.is_set():
            stopping.set()
            second.terminate()

    threading.Thread(target=follow, daemon=True).start()
    signals.worker_shutting_down.connect(stop_second)
    try:
        _work(settings, quick_queue, quick, processes, quick=True)
        if lost.is_set() or not stopping.is_set():
            raise Unavailable(f"one of the {service}'s two workers has stopped")
    finally:
        stop_second()
        second.join()


def _keep_our_logging(**_: object) -> None:
    """Having a receiver stops Celery from setting logging up its own way."""
    get_multiprocessing_logger().propagate = True


def _work(settings: Settings, queue: str, load: Loader, processes: int, *, quick: bool) -> None:
    app, handlers = celery_app(settings), cache(load)
    worker = cache(lambda: Worker(Store(settings), queue, handlers))
    working = threading.Lock()

    def start(**_: object) -> None:
        if quick:
            handlers()
        else:
            signal.signal(signal.SIGALRM, rest)
        worker()

    def wake() -> None:
        with working:
            worker().shift()
            if not quick:
                signal.alarm(REST_SECONDS)

    def rest(*_: object) -> None:
        if not working.locked():
            os._exit(EX_RECYCLE)

    signals.worker_process_init.connect(start)
    signals.setup_logging.connect(_keep_our_logging)
    app.task(wake, name=TASK, time_limit=settings.quick_seconds if quick else settings.slow_seconds)
    app.Worker(
        hostname=f"{queue}.{os.getpid()}@{socket.gethostname()}",
        queues=[f"sia.{queue}"],
        pool_cls="prefork",
        concurrency=processes,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    ).start()
