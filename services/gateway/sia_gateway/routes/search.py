"""Listing, searching and deleting a collection's annotations."""

from collections.abc import Callable, Generator
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

import msgspec
from fastapi import Query, Response

from sia_gateway import views
from sia_gateway.bodies import FILE_BODY, ImagesBody
from sia_gateway.call import ASK_KEEP, JOB, Anyone, Call, Curator, Name, router
from sia_gateway.current import Wait, current, one_moment
from sia_gateway.routes.annotations import Base, written
from sia_gateway.spooling import spooled
from sia_gateway.waiting import Awaited
from sia_shared import formats
from sia_shared.domain.descriptors import how_to_get_names, knows_names
from sia_shared.domain.records import Image
from sia_shared.errors import BadInput, Conflict, Gone
from sia_shared.query import parse, terms
from sia_shared.query.fields import changed_after
from sia_shared.store.collections import StoredCollection
from sia_shared.store.jobs import new_job
from sia_shared.wire import messages
from sia_shared.wire.api import Order, Page

routes = router("search")

LONGEST_TEXT = 250
"""Characters. The text model reads 63 tokens, which is about so much English."""

Text = Annotated[str, Query(description="A query; see docs/search.md")]
Since = Annotated[datetime | None, Query(description="Only those made or changed after this time")]
PageSize = Annotated[int, Query(ge=1, le=1000)]
Ids = Annotated[list[str], Query(max_length=100, description="Annotation ids")]
FormatName = Literal[*formats.COMBINED]  # type: ignore[valid-type]


@routes.get("/collections/{name}/annotations", response_model=Page | views.Coco | views.Tasks)
def search(
    call: Anyone,
    name: Name,
    q: Text = "",
    file: Annotated[str | None, Query(description="Only those with exactly this `file`")] = None,
    since: Since = None,
    order: Order = "oldest",
    after: str | None = None,
    limit: PageSize = 50,
    format: FormatName | None = None,
    base: Base = None,
    wait: Wait = True,
) -> Response:
    """A page of the annotations that match, as they stand. With `format`, all as one document.

    A document waits until every answer is of the live revision, which `SIA-Revision` names.

    `order=review` is the review queue: first the photos whose label would teach most. With
    `Prefer: wait`, the answers on its page are renewed first.
    """
    store, collection = call.store, call.store.collections.get(name)
    options: dict[str, Any] = {"order": order, "after": after, "owner": call.owner}

    def asked() -> terms.Query:
        query = query_of(call, name, q, since)
        return query if file is None else terms.AllOf((query, terms.FileIs(file)))

    query = asked()
    if format:
        export = partial(_export, call, name, asked, options, format, base, wait)
        return current(call, name, export) if wait else export()
    page = store.search.page(collection, query, limit=limit, total=not after, **options)

    def render(*_: object) -> Response:
        shown, cursor = store.presented(page.ids).values(), page.last if page.more else None
        return views.json(Page(annotations=tuple(shown), cursor=cursor, total=page.total))

    if order == "review" and call.wait and (behind := store.backlog.among(collection, page.ids)):
        job = new_job("answer", messages.AnswerAgain(tuple(behind)), collection, keep=ASK_KEEP)
        return Awaited(call.open([job]), call.wait, render)
    return render()


def query_of(call: Call, name: str, text: str, since: datetime | None) -> terms.Query:
    learned = call.store.collections.get(name).taxonomy
    query = parse(text, call.taxonomy(name)) if learned else terms.EVERYTHING
    return terms.AllOf((query, changed_after(since))) if since else query


def _export(
    call: Call,
    name: str,
    query: Callable[[], terms.Query],
    options: dict[str, Any],
    format: str,
    base: str | None,
    wait: bool,
) -> Response:
    """The matches as they are at one moment, whatever happens while they are being sent."""
    store, headers = call.store, {}

    def pieces() -> Generator[bytes]:
        with one_moment(call, name, wait=wait) as collection:
            headers["SIA-Revision"] = str(collection.revision)
            pages = store.search.pages(collection, query(), **options)
            found = (each for ids in pages for each in store.presented(ids).values())
            yield from written(call, name, found, format, base)

    response = views.stream(spooled(pieces()), formats.FORMATS[format].media_type)
    response.headers.update(headers if wait else {})
    return response


@routes.delete("/collections/{name}/annotations", **JOB)
def purge(call: Anyone, name: Name, q: Text = "", all: bool = False) -> Response:
    """Delete the annotations that match `q`, or with `all=true` every one."""
    if not q.strip() and not all:
        raise BadInput("give a query `q`, or `all=true` to delete every annotation")
    parse(q, call.taxonomy(name))
    message = messages.DeleteAnnotations(q, call.owner)
    return call.start(new_job("purge", message, call.learned(name)))


@routes.post("/collections/{name}/similar", response_model=Page, openapi_extra=FILE_BODY)
def similar(
    call: Curator,
    name: Name,
    images: ImagesBody,
    like: Ids = [],  # noqa: B006
    unlike: Ids = [],  # noqa: B006
    by: Literal["image", "description"] = "image",
    text: Annotated[str | None, Query(max_length=LONGEST_TEXT, description="Words")] = None,
    q: Text = "",
    limit: PageSize = 50,
) -> Response:
    """The annotations most like the image in the body and those in `like`, least like `unlike`.

    `by=description` compares what is said of the images instead. `q` filters the best 1,000.

    With `text`, they are those of `q`'s matches whose images best fit the words. Images that have
    had no second look get one as bulk work, and `pending` counts them.
    """
    query, (item, content) = parse(q, call.taxonomy(name)), images.files[0]
    if text is not None and (like or unlike or content.size or by != "image"):
        raise BadInput("`text` goes with `q`, but not with an image, `like`, `unlike` or `by`")
    if text is None and not like and (by == "description" or not content.size):
        raise BadInput("give annotation ids in `like`, or to search by image, one as the body")
    collection, marks = call.learned(name), (tuple(like), tuple(unlike))
    message: messages.Message = messages.SearchByDescription(*marks)
    if text is not None:
        message = _in_words(collection, text, q)
    elif by == "image":
        message = messages.SearchByImage(*marks)
        if content.size:
            message = messages.DescribeQuery(Image(content.key, item.page, item.box), message)
    return call.ask(
        new_job("search", message, collection),
        lambda id, result: _page(call, collection, id, result, query, 0, limit),
        [content] if isinstance(message, messages.DescribeQuery) else [],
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
    [job], collection = call.store.jobs.read([id]), call.learned(name)
    if job is None or (job.kind, job.collection_id, job.state) != ("search", collection.id, "done"):
        raise Gone("this search has expired; make it again")
    query = parse(q, call.taxonomy(name))
    return _page(call, collection, id, job.outcome or b"", query, int(offset), limit)


def _in_words(collection: StoredCollection, text: str, query: str) -> messages.EncodeQuery:
    if not text.strip():
        raise BadInput("give the words to search for")
    if not knows_names(collection.profile):
        raise Conflict(how_to_get_names(collection.name, collection.profile))
    return messages.EncodeQuery(" ".join(text.split()), query)


def _page(
    call: Call,
    collection: StoredCollection,
    job: str,
    result: bytes,
    query: terms.Query,
    offset: int,
    limit: int,
) -> Response:
    """Those of a finished search's hits that match the query, from a position on."""
    found = msgspec.json.decode(result, type=messages.Hits)
    scores = dict(found.hits)
    matching = call.store.search.among(collection, query, scores)
    ahead = [(at, id) for at, id in enumerate(scores) if at >= offset and id in matching]
    shown = call.store.presented([id for _, id in ahead[:limit]])
    page = Page(
        annotations=tuple(shown.values()),
        cursor=f"{job}.{ahead[limit][0]}" if len(ahead) > limit else None,
        total=None if offset else len(matching),
        scores=tuple(scores[id] for id in shown),
        pending=found.pending,
        looking=found.looking,
    )
    return views.json(page)
