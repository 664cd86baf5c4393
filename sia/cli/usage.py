"""How `--help` and a refused value read, for every command."""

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

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BadParameter as error:
            if faults := getattr(error.__cause__, "errors", None):
                error.message = explain("it", faults()[0])
            raise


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
