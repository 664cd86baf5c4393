"""The FastAPI application, and the server that runs it."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from types import FrameType

import uvicorn
from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from sia_gateway import chores, pages, problems
from sia_gateway.guard import Guard
from sia_gateway.parameters import refuse_unknown
from sia_gateway.routes import (
    annotating,
    annotations,
    audits,
    changes,
    collections,
    counts,
    formats,
    jobs,
    keys,
    learning,
    operations,
    review,
    search,
)
from sia_gateway.waiting import Endings
from sia_shared.queue.backend import Backend
from sia_shared.queue.redis import evicts
from sia_shared.settings import Settings

ROUTES = (
    annotating,
    jobs,
    annotations,
    audits,
    formats,
    search,
    counts,
    review,
    learning,
    changes,
    collections,
    keys,
)


def create_app(backend: Backend, samples: Path) -> FastAPI:
    """The API and the page, which offers the photos in `samples` to try."""
    store, endings = backend.store, Endings(backend.store.jobs)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        chores.install_starter(store)
        chores.start(backend, lambda ids: loop.call_soon_threadsafe(endings.notice, ids))
        yield

    app = FastAPI(
        title="SIA",
        summary="Semantic image annotation",
        version=version("semantic-image-annotation"),
        lifespan=lifespan,
        dependencies=[Depends(refuse_unknown)],
        docs_url=None,
        redoc_url=None,
    )
    app.state.backend, app.state.settings, app.state.endings = backend, store.settings, endings
    # This only documents the key. The guard checks it.
    bearer = Depends(HTTPBearer(auto_error=False))
    for module in ROUTES:
        app.include_router(module.routes, dependencies=[bearer])
    app.include_router(operations.routes)
    pages.install(app, samples)
    problems.install(app)
    app.add_middleware(Guard, store=store)
    return app


def serve(settings: Settings, listener: socket.socket, samples: Path) -> None:
    backend = Backend.open(settings)
    if evicts(backend.queues.redis):
        logging.getLogger("sia").warning("Redis should have maxmemory-policy noeviction")
    app = create_app(backend, samples)

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            app.state.endings.closing = True
            super().handle_exit(sig, frame)

    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=20,
    )
    Server(config).run([listener])
