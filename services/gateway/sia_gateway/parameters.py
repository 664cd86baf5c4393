"""Refuses query parameters that a route would otherwise ignore."""

from typing import Any, get_args, get_origin

from fastapi import Request, params
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute

from sia_shared.errors import BadInput

SHOWN_LETTERS = 100

_taken: dict[object, dict[str, bool]] = {}


async def refuse_unknown(request: Request) -> None:
    """A dependency that goes first, so that nothing of a refused request's body is read."""
    route, query = request.scope["route"], request.query_params
    if not route.path.startswith("/v1"):
        return  # probes add parameters of their own to get past caches
    if (taken := _taken.get(route.endpoint)) is None:
        taken = _taken[route.endpoint] = _parameters(route)
    for name in query:
        if name not in taken:
            known = f"takes {', '.join(sorted(taken))}" if taken else "takes none"
            raise BadInput(
                f"unknown query parameter {name[:SHOWN_LETTERS]!r}; this request {known}"
            )
        if not taken[name] and len(query.getlist(name)) > 1:
            raise BadInput(f"the query parameter {name} was given more than once")


def _parameters(route: APIRoute) -> dict[str, bool]:
    """Each query parameter of the route, and whether it may be repeated."""
    return {
        field.alias: _is_list(field.field_info.annotation)
        for field in get_flat_params(route.dependant)
        if isinstance(field.field_info, params.Query)
    }


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) in (list, tuple) or any(map(_is_list, get_args(annotation)))
