"""Notes in Markdown, such as an Obsidian vault or an agent's MEMORY.md. An item is a whole file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

import yaml
from markdown_it import MarkdownIt

from elephas_dagster.common import clock
from elephas_dagster.common.text import fold
from elephas_dagster.ingest.imports import parts
from elephas_dagster.ingest.imports.files import decoded
from elephas_dagster.ingest.imports.importer import Context, Importer
from elephas_dagster.ingest.journals.reader import day_in
from elephas_dagster.model.imported import Item, Kind

_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n(?:---|\.\.\.)\n", re.DOTALL)
_COMMENT = re.compile(r"%%.*?%%|<!--.*?-->", re.DOTALL)
_LINK = re.compile(r"(!?)\[\[([^\[\]|#]*)(?:#\^?([^\[\]|]*))?(?:\\?\|([^\[\]]*))?\]\]")
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")


def _read(content: bytes, context: Context) -> Iterator[Item]:
    text, name = re.sub(r"\r\n?", "\n", decoded(content)), PurePosixPath(context.path)
    # A note in a newer zip is the same note, whatever the zip is called.
    key, time = (
        f"note\0{context.path.rpartition('.zip/')[2]}",
        clock.parse(day_in(name.name), context.config.zone) or "",
    )
    item = Item([key])
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        item.parts += parts.passages(key, name.stem, _properties(front[1]), time)
    for headings, section in _sections(_COMMENT.sub("", text)):
        heading = " > ".join(headings if fold(name.stem) in map(fold, headings) else [name.stem, *headings])
        # Hermes keeps unrelated entries in one file, with this sign between them.
        for entry in re.split(r"(?m)^§$", _LINK.sub(_label, section)):
            item.parts += parts.passages(key, heading, entry, time)
    item.parts = item.parts or [*parts.passages(key, name.stem, heading, time)]
    yield item


def _properties(front_matter: str) -> str:
    """Word the title, aliases, tags and other plain properties, so that they can be found."""
    with suppress(yaml.YAMLError, RecursionError):
        if isinstance(found := yaml.load(front_matter, yaml.BaseLoader), dict):
            listed = {name: value if isinstance(value, list) else [value] for name, value in found.items()}
            plain = {name: [it for it in values if isinstance(it, str) and it] for name, values in listed.items()}
            return "\n".join(f"{name}: {', '.join(values)}" for name, values in plain.items() if values)
    return front_matter


def _sections(text: str) -> Iterator[tuple[list[str], str]]:
    """Yield the text under each heading, with the headings above it. Code is left out."""
    lines, headings, start = text.split("\n"), dict[str, str](), 0
    tokens = _PARSER.parse(text)
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.map and token.type == "fence":
            lines[slice(*token.map)] = [""] * (token.map[1] - token.map[0])
        elif token.map and token.type == "heading_open" and following:
            yield list(headings.values()), "\n".join(lines[start : token.map[0]])
            headings = {level: title for level, title in headings.items() if level < token.tag}
            headings[token.tag], start = _LINK.sub(_label, following.content), token.map[1]
    yield list(headings.values()), "\n".join(lines[start:])


def _label(link: re.Match[str]) -> str:
    """Show a link as Obsidian does. What is embedded is another file's text."""
    return "" if link[1] else link[4] or link[2] or link[3] or ""


IMPORTER = Importer(Kind.NOTES, lambda file: file.suffix in (".md", ".markdown"), lambda file: [file.whole()], _read)
