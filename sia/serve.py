"""The one module of this package that imports a service."""

import math
import os
import signal
import socket
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from sia_shared import logs
from sia_shared.settings import Settings
from sia_shared.wire.messages import SERVICES


def gateway(settings: Settings, listener: socket.socket) -> None:
    _prepare("gateway", settings)
    from sia_gateway.app import serve

    serve(settings, listener, samples=Path(__file__).with_name("samples"))


def worker(service: str, settings: Settings, processes: int) -> None:
    _prepare(service, settings)
    from sia_shared.queue.service import serve

    loaders = {queue: partial(_handlers, service, queue) for queue in SERVICES[service]}
    serve(service, settings, loaders, processes)


def prefetch(
    settings: Settings, models: Sequence[str], report: Callable[[str, int, int], object]
) -> None:
    """Fetch and compile what workers otherwise would on first use.

    `report` is told of the model being downloaded, its bytes so far, and its bytes in all.
    """
    _confine(settings)
    from sia_extractor import learned

    for model in models:
        learned.prepare(model, partial(report, model))
    _handlers("extractor", "extract")


def _handlers(service: str, queue: str) -> Any:
    return import_module(f"sia_{service}.jobs.{queue}").load()


def _prepare(service: str, settings: Settings) -> None:
    # Until the server takes it over: an exception raised inside an import can be lost or mangled.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    logs.configure(service, settings.log_level)
    _confine(settings)
    from sia.system.upgrading import upgrade_outside

    upgrade_outside(settings, patience=math.inf)


def _confine(settings: Settings) -> None:
    """One thread a process, since processes are how we scale, and kernels in the user's cache."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[variable] = "1"
    os.environ.setdefault("NUMBA_CACHE_DIR", str(settings.cache / "kernels"))
