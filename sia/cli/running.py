"""`sia up`, `serve`, `prefetch`, `status` and `keys`."""

import os
import socket
from collections.abc import Sequence
from typing import Annotated, Literal

import typer

from sia import terminal
from sia.cli import options
from sia_shared.domain.descriptors import CLASSIC, DEFAULT_PROFILE, PROFILES, Profile, knows_names

commands = typer.Typer()
keys = typer.Typer()
PANEL = "Run"
commands.add_typer(keys, name="keys", rich_help_panel=PANEL)

Host = Annotated[str, typer.Option(help="Any but loopback needs SIA_API_KEY.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")]
Processes = Annotated[int | None, typer.Option(min=1, help="By default, one for each core.")]


@commands.command(rich_help_panel=PANEL)
def up(
    port: Port = 8000,
    host: Host = "127.0.0.1",
    extractors: Processes = None,
    temporary: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Run the whole system on this machine, with its web page, until Ctrl-C."""
    from sia.system import supervisor
    from sia_shared import logs, settings

    current = settings.load()
    logs.configure("supervisor", current.log_level)
    supervisor.run(
        current,
        host=host,
        port=port,
        extractors=extractors,
        temporary=temporary,
        started=lambda url: terminal.say(f"SIA is at {url} (API: {url}/docs). Ctrl-C stops it."),
    )


@commands.command(rich_help_panel=PANEL)
def serve(
    service: Literal["gateway", "extractor", "ranker", "annotator"],
    port: Port = 8000,
    host: Host = "127.0.0.1",
    processes: Annotated[
        int | None, typer.Option(min=1, help="By default one, or an extractor for each core.")
    ] = None,
    fd: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run one service, on SIA_REDIS_URL or else on the Redis of `sia up`."""
    from sia import serve as services
    from sia.system.home import Home
    from sia_shared import address, settings

    current = settings.load()
    if current.redis_url is None and (running := Home(current.home).running()):
        os.environ["SIA_REDIS_URL"] = running.redis_url or ""
        current = settings.load()
    if service != "gateway":
        services.worker(service, current, processes or (_cores() if service == "extractor" else 1))
    elif fd is None:
        services.gateway(current, address.listen(host, port, has_key=current.api_key is not None))
    else:
        services.gateway(current, socket.socket(fileno=fd))


@commands.command(rich_help_panel=PANEL)
def prefetch(
    profile: Annotated[
        Profile, typer.Option(help="The largest that will be used.")
    ] = DEFAULT_PROFILE,
    regions: Annotated[bool, typer.Option(help="The model that finds regions.")] = True,
    text: Annotated[bool, typer.Option(help="The model that reads names, 1.2 GB.")] = True,
) -> None:
    """Fetch and build now what would be on first use, for a host that will be offline."""
    from sia_shared import settings

    models = [name for name in PROFILES[profile] if name not in CLASSIC]
    models += ["regions"] if regions and models else []
    models += ["text"] if text and knows_names(profile) else []
    fetch(models)
    terminal.say(f"Everything is in {settings.load().cache}")


@commands.command(rich_help_panel=PANEL)
def status(json: options.Json = False) -> None:
    """Backlog, workers, throughput and failed jobs. Exits with 1 unless all is well."""
    from sia.system.home import Home
    from sia_shared import settings
    from sia_shared.errors import Unavailable

    current = settings.load()
    if current.url is None and not Home(current.home).running():
        raise Unavailable(f"nothing is running for {current.home}; `sia up` starts it")
    with options.connect() as client:
        found, under_way = client.status(), client.progress()
    if json:
        terminal.json(found)
    else:
        terminal.say(f"{client.url} is {'ready' if found.ready else 'NOT ready'}")
        terminal.say(f"{found.jobs_per_second:g} jobs a second over the last minute")
        rows = (
            (q.name, q.workers, q.running, q.interactive, q.bulk, f"{q.oldest_seconds:.1f} s")
            for q in found.queues
        )
        terminal.table(("Stage", "Workers", "Running", "Interactive", "Bulk", "Oldest"), rows)
        for progress in under_way:
            terminal.say(str(progress))
        for fault in found.faults:
            terminal.say(f"Fault: {fault}")
        for job in found.failed[:10]:
            terminal.say(
                f"Failed: {job.id} {job.file or job.kind}: {job.error and job.error.detail}"
            )
    raise typer.Exit(1 if found.faults else 0)


@keys.callback(invoke_without_command=True)
def manage_keys(context: typer.Context) -> None:
    """List, make and revoke API keys."""
    if not context.invoked_subcommand:
        list_keys()


@keys.command("list")
def list_keys() -> None:
    """The named keys and their roles."""
    with options.connect() as client:
        found = client.keys()
    terminal.table(("Name", "Role"), ((key.name, key.role) for key in found))


@keys.command()
def create(name: str, role: Literal["annotate", "curate", "admin"] = "annotate") -> None:
    """Make a key and print its token, which is shown only this once."""
    with options.connect() as client:
        terminal.say(client.create_key(name, role).token or "")


@keys.command()
def revoke(name: str) -> None:
    """Withdraw a key at once."""
    with options.connect() as client:
        client.revoke_key(name)


def fetch(models: Sequence[str]) -> None:
    from sia import serve as services
    from sia.cli.following import Notes
    from sia.system import redis
    from sia_shared import settings
    from sia_shared.wire.api import Progress

    current = settings.load()
    if current.redis_url is None and not redis.find(current.cache):
        terminal.note("Installing Valkey, a Redis server, from conda-forge")
        redis.obtain(current.cache)
    note = Notes()
    with terminal.progress("Preparing the models and the descriptors"):
        services.prefetch(current, models, lambda *state: note(Progress.of_download(*state)))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
