"""Runs a service: a Celery worker for each of its queues."""

import gc
import multiprocessing.connection
import os
import signal
import threading
from collections.abc import Mapping
from typing import Any

import billiard
from celery import platforms, signals

from sia_shared.errors import Unavailable
from sia_shared.queue.pool import Duty, Loader, work
from sia_shared.settings import Settings
from sia_shared.wire.messages import SERVICES


def serve(service: str, settings: Settings, loaders: Mapping[str, Loader], processes: int) -> None:
    """Work until a signal stops the workers. If one stops unasked, so do the others: an error.

    The first queue gets `processes`, and each of the others one.
    """
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # its banners; logs go to standard error
    method = billiard.get_start_method()  # it knows where forking is unsafe
    first, *rest = (
        Duty(service, queue, loaders[queue], settings, method) for queue in SERVICES[service]
    )
    gc.freeze()  # collecting would copy every imported module into each forked process
    context: Any = multiprocessing.get_context(method)
    others = [context.Process(target=_work_beside, args=[duty]) for duty in rest]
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
        work(first, processes)
        if lost.is_set() or not stopping.is_set():
            raise Unavailable(f"one of the {service}'s workers has stopped")
    finally:
        stop_others()
        for other in others:
            other.join()


def _work_beside(duty: Duty) -> None:
    platforms.set_pdeathsig("SIGKILL")
    work(duty, 1)
