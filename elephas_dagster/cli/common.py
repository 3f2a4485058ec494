"""What every command shares: --root, --json, and the way that results are shown."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import tzinfo
from functools import cache, wraps
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import typer

from elephas_dagster.common import clock, limits
from elephas_dagster.common.paths import Root

T = TypeVar("T")


def within_limit(parameter: typer.CallbackParam, text: str) -> str:
    limits.TEXT.check(text, parameter.name or "text")
    return text


Name = Annotated[
    str, typer.Argument(callback=within_limit, help="An id, or a name, alias or identifier that only one thing has.")
]
Limit = Annotated[int, typer.Option(min=limits.PAGE.least, max=limits.PAGE.most, help="The most to show.")]
Offset = Annotated[
    int, typer.Option(min=limits.OFFSET.least, max=limits.OFFSET.most, help="How many to pass over first.")
]
Reason = Annotated[str, typer.Option(callback=within_limit, help="Why, for the record.")]
Who = Annotated[
    Literal["person", "agent"],
    typer.Option(envvar="ELEPHAS_ACTOR", help="Who decides. An agent never overrides a person."),
]
AsOf = Annotated[str | None, typer.Option(metavar="TIME", help="What was true at this time.")]
KnownAt = Annotated[str | None, typer.Option(metavar="TIME", help="What Elephas believed at this time.")]
RootOption = Annotated[Path | None, typer.Option("--root", help="Default: $ELEPHAS_ROOT, else ~/openclaw.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]

# --root and --json as given before the command's name.
leading: dict[str, Any] = {}
# The root whose results are being shown. Times are told in its zone.
_shown_root: ContextVar[Root] = ContextVar("shown_root")
_CONTROLS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if code != 10} | {9: " "}


def group(description: str) -> typer.Typer:
    # Plain help starts in a third of the time that rich's takes.
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        rich_markup_mode=None,
        add_completion=False,
        pretty_exceptions_enable=False,
    )


def command(
    app: typer.Typer, show: Callable[[T], object], name: str | None = None
) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Register a function that takes the root first. Its result is printed as JSON, or by `show`."""

    def register(function: Callable[..., T]) -> Callable[..., T]:
        @wraps(function)
        def invoke(root: Path | None = None, as_json: bool = False, **options: Any) -> None:
            _shown_root.set(chosen := Root(root or leading.get("root")))
            result = function(chosen, **options)
            if as_json or leading.get("as_json"):
                print(msgspec.json.encode(result).decode())
            else:
                show(result)

        own = list(inspect.signature(function).parameters.values())[1:]
        shared = [
            inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
            for key, default, kind in (("root", None, RootOption), ("as_json", False, JsonOption))
        ]
        invoke.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
        invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in own + shared}
        app.command(name)(invoke)
        return function

    return register


def plain(value: object) -> str:
    """Replace control codes, which must not reach the terminal from users' text."""
    return "" if value is None else str(value).translate(_CONTROLS)


def say(*lines: object) -> None:
    for line in lines:
        print(plain(line))


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], empty: str | None = None) -> None:
    """Print aligned columns. Nothing is cut or wrapped, so that an id can always be copied."""
    from rich.cells import cell_len

    cells = [[plain(value).replace("\n", " ") for value in row] for row in rows]
    if not cells:
        say(*filter(None, [empty]))
        return
    lines = [[column.upper() for column in columns], *cells] if any(columns) else cells
    widths = [min(60, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        )


def more(shown: int, total: int) -> None:
    if total > shown:
        say(f"{shown} of {total} shown. Use --limit for more.")


@cache
def _zone(root: Root) -> tzinfo:
    from elephas_dagster import config

    return config.load(root).zone


def day(time: str | None) -> str:
    return clock.local_day(time, _zone(_shown_root.get())) if time else ""


def minute(time: str | None) -> str:
    return clock.local_minute(time, _zone(_shown_root.get())) if time else ""


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Show progress on stderr if that is a terminal, so that stdout holds nothing but the result."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = *Progress.get_default_columns()[:-1], TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:

        def report(stage: str, done: int, total: int) -> None:
            for task in bar.tasks:
                if task.description != stage:
                    bar.remove_task(task.id)
            bar.update(
                bar.task_ids[0] if bar.tasks else bar.add_task(stage, total=None), completed=done, total=total or None
            )

        yield report
