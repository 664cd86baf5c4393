"""How `--help` and a refused value read, for every command."""

from collections import Counter
from typing import Any

from typer import BadParameter
from typer.core import TyperArgument, TyperGroup, TyperOption

from sia_shared.validation import explain

PLACEHOLDERS = {"str": "TEXT", "int": "N", "float": "N", "Path": "PATH"}


class Commands(TyperGroup):
    """The top command. It keeps Python's type names and pydantic's wording from all below it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _name_values(self, ctx)
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        _refuse_misread(name, command, rest, ctx)
        return name, command, rest

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BadParameter as error:
            if faults := getattr(error.__cause__, "errors", None):
                error.message = explain("it", faults()[0])
            raise


def _refuse_misread(name: str | None, command: Any, args: list[str], above: Any) -> None:
    """Typer would keep the last of `-c a -c b`, and take `s3://a` for a local folder `s3:`."""
    context = command.context_class(command, above, name, resilient_parsing=True)
    values, rest, given = command.make_parser(context).parse_args(list(args))
    for option, count in Counter(given).items():
        if count > 1 and isinstance(option, TyperOption) and not option.multiple:
            spelt = "/".join((*option.opts, *option.secondary_opts))
            context.fail(f"{spelt} was given {count} times; give it once.")
        if option.bare_type() == "Path" and str(values.get(option.name)).startswith("s3://"):
            context.fail(f"{option.opts[0]} takes a local path, and not one in a bucket.")
    if rest and (below := getattr(command, "commands", {}).get(rest[0])):
        _refuse_misread(rest[0], below, rest[1:], context)


def _name_values(command: Any, context: Any) -> None:
    for option in command.get_params(context):
        if isinstance(option, TyperArgument):
            option.display_type_rich = lambda ctx: None  # type: ignore[method-assign]
        elif option.metavar is None:
            _name_value(option)
    for below in getattr(command, "commands", {}).values():
        _name_values(below, context)


def _name_value(option: TyperOption) -> None:
    if option.is_flag:
        option.metavar = ""
    elif choices := option.type_descriptor.choices:
        # Beside the option's name, a long list is folded in the middle of a word.
        option.metavar = (option.name or "").upper()
        option.help = f"{option.help or ''} One of: {', '.join(map(str, choices))}.".lstrip()
    else:
        option.metavar = PLACEHOLDERS.get(option.bare_type(), "TEXT")
