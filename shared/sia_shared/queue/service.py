"""Runs a service: a Celery worker for each of its queues."""

import gc
import multiprocessing.connection
import os
import signal
import socket
import threading
import warnings
from collections.abc import Callable, Mapping
from functools import cache

from billiard.pool import EX_RECYCLE
from celery import platforms, signals
from celery.utils.log import get_multiprocessing_logger

from sia_shared.errors import Unavailable
from sia_shared.queue.app import TASK, celery_app
from sia_shared.queue.backend import Backend
from sia_shared.queue.step import Handlers
from sia_shared.queue.worker import Worker
from sia_shared.settings import Settings
from sia_shared.wire.messages import QUICK, SERVICES

REST_SECONDS = 20
"""A slow queue's process is replaced after so long without work, which gives its memory back."""
ALWAYS_READY = (*QUICK, "search")
"""The queues that people wait on, whose processes load at the start and never rest."""

Loader = Callable[[], Handlers]
"""Imports and warms what a queue needs. It runs after the fork, which models do not survive."""


def serve(service: str, settings: Settings, loaders: Mapping[str, Loader], processes: int) -> None:
    """Work until a signal stops the workers. If one stops unasked, so do the others: an error.

    The first queue gets `processes`, and each of the others one.
    """
    # Celery warns root of pickled messages, which it is never allowed to accept here.
    warnings.filterwarnings("ignore", category=platforms.SecurityWarning)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # its banners; logs go to standard error
    first, *rest = SERVICES[service]
    gc.freeze()  # collecting would copy every imported module into each forked process

    def serve_beside(queue: str) -> None:
        platforms.set_pdeathsig("SIGKILL")
        _work(settings, queue, loaders[queue], 1)

    context = multiprocessing.get_context("fork")
    others = [context.Process(target=serve_beside, args=[queue]) for queue in rest]
    for other in others:
        other.start()
    stopping, lost = threading.Event(), threading.Event()

    def follow() -> None:
        multiprocessing.connection.wait([other.sentinel for other in others])
        if not stopping.is_set():
            lost.set()
            os.kill(os.getpid(), signal.SIGTERM)

    def stop_others(**_: object) -> None:
        if not stopping.is_set():
            stopping.set()
            for other in others:
                other.terminate()

    threading.Thread(target=follow, daemon=True).start()
    signals.worker_shutting_down.connect(stop_others)
    try:
        _work(settings, first, loaders[first], processes)
        if lost.is_set() or not stopping.is_set():
            raise Unavailable(f"one of the {service}'s workers has stopped")
    finally:
        stop_others()
        for other in others:
            other.join()


def _keep_our_logging(**_: object) -> None:
    """Having a receiver stops Celery from setting logging up its own way."""
    get_multiprocessing_logger().propagate = True


def _work(settings: Settings, queue: str, load: Loader, processes: int) -> None:
    app, handlers = celery_app(settings), cache(load)
    worker = cache(lambda: Worker(Backend.open(settings), queue, handlers))
    working = threading.Lock()

    def start(**_: object) -> None:
        if queue in ALWAYS_READY:
            handlers()
        else:
            signal.signal(signal.SIGALRM, rest)
        worker()

    def wake() -> None:
        with working:
            worker().shift()
            if queue not in ALWAYS_READY:
                signal.alarm(REST_SECONDS)

    def rest(*_: object) -> None:
        if not working.locked():
            os._exit(EX_RECYCLE)

    signals.worker_process_init.connect(start)
    signals.setup_logging.connect(_keep_our_logging)
    seconds = settings.quick_seconds if queue in QUICK else settings.slow_seconds
    app.task(wake, name=TASK, time_limit=seconds)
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
