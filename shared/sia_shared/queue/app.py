"""The Celery app. Its messages carry no job, so losing or repeating one does no harm."""

import logging
import ssl
import threading
from typing import Any

from celery import Celery

from sia_shared.queue.redis import TIMEOUTS, redis_url
from sia_shared.settings import Settings

TASK = "sia.wake"
log = logging.getLogger("sia")


def celery_app(settings: Settings) -> Any:
    app = Celery("sia", set_as_current=False, fixups=[])
    url = redis_url(settings)
    app.conf.update(
        broker_url=url.replace("unix://", "redis+socket://", 1),
        # Left to itself, Celery would accept any certificate.
        broker_use_ssl=url.startswith("rediss://") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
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
    return app


class Waker:
    def __init__(self, settings: Settings) -> None:
        self._app = celery_app(settings)
        self._lock = threading.Lock()

    def wake(self, queue: str) -> None:
        """Best effort: the sweep wakes every queue that still has work."""
        try:
            with self._lock:
                self._app.send_task(TASK, queue=f"sia.{queue}")
        except Exception as error:
            log.warning("could not wake %s: %s", queue, error)
