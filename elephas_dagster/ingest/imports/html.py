"""The text of an HTML message."""

from selectolax.lexbor import LexborHTMLParser

_UNSEEN = "head, style, script, template"
_QUOTED = "blockquote[type=cite], .gmail_quote blockquote, blockquote.gmail_quote, .gmail_attr, .yahoo_quoted"
_BLOCKS = "p, div, br, li, tr, h1, h2, h3, h4, blockquote, hr"


def text_of_html(html: str) -> str:
    """Take what a reader sees, without the messages that it quotes."""
    page = LexborHTMLParser(html)
    for node in reversed(page.css(f"{_UNSEEN}, {_QUOTED}")):
        node.remove()
    for node in page.css(f"{_BLOCKS}, td"):
        node.insert_before(" " if node.tag == "td" else "\u2029")
    lines = (" ".join(line.split()) for line in page.text().split("\u2029"))
    return "\n".join(filter(None, lines))
