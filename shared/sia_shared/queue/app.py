"""The Celery app. Its messages carry no job, so losing or repeating one does no harm."""

import logging
import threading
from functools import cached_property
from typing import Any
from urllib.parse import quote

from celery import Celery
from celery.loaders.app import AppLoader
from redis import SSLConnection

from sia_shared.queue.redis import TIMEOUTS, address
from sia_shared.settings import Settings

TASK = "sia.wake"
log = logging.getLogger("sia")


class _Loader(AppLoader):  # type: ignore[misc]
    def read_configuration(self, env: str = "") -> None:
        """None: CELERY_CONFIG_MODULE is another program's."""


class App(Celery):  # type: ignore[misc]
    """Celery on SIA's Redis. It ignores the `CELERY_*` variables, which would take precedence."""

    backend_cls = "disabled"

    def __init__(self, settings: Settings) -> None:
        super().__init__("sia", set_as_current=False, fixups=[])
        self._url, tls = _broker(address(settings))
        self.conf.update(
            broker_use_ssl=tls,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            # With emulated acks, or without remote control, a busy worker never resumes after Redis
            # restarts: a failed ack keeps its prefetch slot.
            broker_transport_options={"ack_emulation": False, **TIMEOUTS},
            worker_enable_remote_control=True,
            # Only silences a warning: it concerns late acks, which are off.
            worker_cancel_long_running_tasks_on_connection_loss=True,
            task_ignore_result=True,
            task_publish_retry=False,
            task_protocol=2,
            worker_prefetch_multiplier=1,
            worker_proc_alive_timeout=300,
            worker_hijack_root_logger=False,
            worker_redirect_stdouts=False,
        )

    @cached_property
    def loader(self) -> AppLoader:
        return _Loader(self)

    def connection_for_read(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_read(self._url, **options)

    def connection_for_write(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_write(self._url, **options)


def _broker(given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """An address of redis-py's as kombu spells it, and its TLS options."""
    user, password = (quote(given.get(name, ""), safe="") for name in ("username", "password"))
    login, db = f"{user}:{password}@" if user or password else "", given.get("db", 0)
    if "path" in given:
        return f"redis+socket://{login}{quote(given['path'])}?virtual_host={db}", {}
    host = given.get("host", "localhost")
    server = f"{login}{f'[{host}]' if ':' in host else host}:{given.get('port', 6379)}/{db}"
    if given.get("connection_class") is not SSLConnection:
        return f"redis://{server}", {}
    tls = {name: value for name, value in given.items() if name.startswith("ssl_")}
    # Left to itself, Celery would accept any certificate.
    return f"rediss://{server}", {"ssl_cert_reqs": "required"} | tls


class Waker:
    def __init__(self, settings: Settings) -> None:
        self._app = App(settings)
        self._lock = threading.Lock()

    def wake(self, queue: str) -> None:
        """Best effort: the sweep wakes every queue that still has work."""
        try:
            with self._lock:
                self._app.send_task(TASK, queue=f"sia.{queue}")
        except Exception as error:
            log.warning("could not wake %s: %s", queue, error)
