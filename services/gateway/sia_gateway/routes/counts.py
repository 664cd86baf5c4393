"""Counting a collection's photos, and seeing how current their answers are."""

from typing import Annotated, Literal

from fastapi import Query, Response

from sia_gateway import views
from sia_gateway.call import Anyone, Name, router
from sia_gateway.counting.table import counted
from sia_gateway.current import Wait, current, freshness, one_moment
from sia_gateway.routes.search import Since, Text, query_of
from sia_shared import formats
from sia_shared.formats.counts import write_counts
from sia_shared.wire.counts import Counts, Freshness

routes = router("counts")

By = Annotated[
    str,
    Query(
        max_length=1000,
        description="Between commas: concept, facet, verdict, folder, folder:DEPTH, day, month, "
        "year, or a facet's name",
    ),
]


@routes.get("/collections/{name}/counts", response_model=Counts)
def count(
    call: Anyone,
    name: Name,
    q: Text = "",
    by: By = "",
    since: Since = None,
    format: Literal["json", "csv"] = "json",
    wait: Wait = True,
) -> Response:
    """How many photos match, in groups. Copies of a photo count once. See docs/counts.md."""
    query_of(call, name, q, since)  # a mistake need not wait

    def render() -> Response:
        with one_moment(call, name, wait=wait) as collection:
            counts = counted(call.store, collection, query_of(call, name, q, since), by, call.owner)
        if format == "json":
            return views.json(counts)
        return Response(write_counts(counts), media_type=formats.FORMATS["csv"].media_type)

    return current(call, name, render) if wait else render()


@routes.get("/collections/{name}/freshness", response_model=Freshness)
def how_fresh(call: Anyone, name: Name) -> Response:
    """How many stored answers are behind the live revision.

    With `Prefer: wait=N` they are renewed without delay, and this waits N seconds for that.
    """

    def render() -> Response:
        return views.json(freshness(call, name))

    return current(call, name, render, seconds=call.wait, otherwise=render)
