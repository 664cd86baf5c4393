"""Listing, searching and deleting a collection's annotations."""

from itertools import islice
from typing import Annotated, Literal

import msgspec
from fastapi import Query, Response

from sia_gateway import views
from sia_gateway.bodies import FILE_BODY, ImagesBody
from sia_gateway.call import JOB, Anyone, Call, Curator, Name, router
from sia_shared import formats
from sia_shared.domain.annotation import Annotation
from sia_shared.domain.records import Image
from sia_shared.errors import BadInput, Gone
from sia_shared.query import Query as Search
from sia_shared.query import parse
from sia_shared.store.ledger import Order, Ticket
from sia_shared.wire.api import Order as Ordering
from sia_shared.wire.api import Page
from sia_shared.wire.work import DescribeQuery, Hits, MatchDescriptions, Purge, Work
from sia_shared.wire.work import Search as SearchByExample

routes = router("search")

Text = Annotated[str, Query(description="A query; see docs/search.md")]
PageSize = Annotated[int, Query(ge=1, le=1000)]
Ids = Annotated[list[str], Query(max_length=100, description="Annotation ids")]
FormatName = Literal[*formats.COMBINED]  # type: ignore[valid-type]


@routes.get("/collections/{name}/annotations", response_model=Page | views.Coco)
def search(
    call: Anyone,
    name: Name,
    q: Text = "",
    order: Ordering = "oldest",
    after: str | None = None,
    limit: PageSize = 50,
    format: FormatName | None = None,
) -> Response:
    """A page of the annotations that match. With `format`, all of them as one document.

    `order=review` is the review queue: first the images whose label would teach most.
    """
    collection = call.store.collections.get(name)
    step = 500 if format else max(limit + 1, 50)
    hits = call.store.search.hits(
        collection, q, order=order, after=after, owner=call.owner, step=step
    )
    if format:
        first = list(islice(hits, 1))  # so that a bad query is an error, not a broken download
        found = (hit.annotation for part in (first, hits) for hit in part)
        return views.stream(formats.render(format, found), formats.FORMATS[format].media_type)
    page = list(islice(hits, limit + 1))
    cursor = page[limit - 1].cursor if len(page) > limit else None
    return views.json(Page(annotations=tuple(h.annotation for h in page[:limit]), cursor=cursor))


@routes.delete("/collections/{name}/annotations", **JOB)
def purge(call: Anyone, name: Name, q: Text = "", all: bool = False) -> Response:
    """Delete the annotations that match `q`, or with `all=true` every one."""
    if not q.strip() and not all:
        raise BadInput("give a query `q`, or `all=true` to delete every annotation")
    parse(q, call.taxonomy(name))
    return call.start(Order(Ticket("purge", name), Purge(q, call.owner)))


@routes.post("/collections/{name}/similar", response_model=Page, openapi_extra=FILE_BODY)
def similar(
    call: Curator,
    name: Name,
    images: ImagesBody,
    like: Ids = [],  # noqa: B006
    unlike: Ids = [],  # noqa: B006
    by: Literal["image", "description"] = "image",
    q: Text = "",
    limit: PageSize = 50,
) -> Response:
    """The annotations most like the image in the body and those in `like`, least like `unlike`.

    `by=description` compares what is said of the images instead. `q` filters the best 1,000.
    """
    query, (item, content) = parse(q, call.taxonomy(name)), images.files[0]
    if not like and (by == "description" or not content.size):
        raise BadInput("give annotation ids in `like`, or to search by image, one as the body")
    work: Work = MatchDescriptions(tuple(like), tuple(unlike))
    if by == "image":
        work = SearchByExample(tuple(like), tuple(unlike))
        if content.size:
            work = DescribeQuery(Image(content.key, item.page, item.box), work)
    return call.ask(
        Ticket("search", name),
        work,
        lambda id, result: _page(call, id, result, query, 0, limit),
        [content] if isinstance(work, DescribeQuery) else [],
    )


@routes.get("/collections/{name}/similar", response_model=Page)
def more_similar(
    call: Curator,
    name: Name,
    after: Annotated[str, Query(pattern=r"^[0-9a-f]{24}\.[0-9]{1,6}$")],
    q: Text = "",
    limit: PageSize = 50,
) -> Response:
    """The next page of a search by likeness. Its cursor lasts an hour."""
    id, _, offset = after.partition(".")
    [entry] = call.store.ledger.read([id])
    if entry is None or entry.ticket != Ticket("search", name) or entry.state != "done":
        raise Gone("this search has expired; make it again")
    return _page(call, id, entry.outcome or b"", parse(q, call.taxonomy(name)), int(offset), limit)


def _page(call: Call, id: str, result: bytes, query: Search, offset: int, limit: int) -> Response:
    hits = msgspec.json.decode(result, type=Hits).hits
    scores = dict(hits)
    found: list[Annotation] = []
    while batch := hits[offset : offset + limit - len(found)]:
        offset += len(batch)
        records = call.store.annotations.records([each for each, _ in batch])
        found += filter(query.matches, views.annotations(call.store, records))
    cursor = f"{id}.{offset}" if offset < len(hits) else None
    likeness = tuple(scores[each.id] for each in found)
    return views.json(Page(annotations=tuple(found), cursor=cursor, scores=likeness))
