"""Markdown's inline tokens as styled spans."""

from collections.abc import Iterator

import regex as re
from markdown_it.token import Token

from golutra_py.gui.transcript.links import FILE_AMONG_WORDS, can_open, names_a_file
from golutra_py.gui.transcript.text import Span

_LINK_OR_MENTION = re.compile(rf"(https?://[!#-;=?-~]+|(?<![A-Za-z0-9_])@[\w-]+|{FILE_AMONG_WORDS})")


def inline_spans(inline: Token, mentioned: frozenset[str] = frozenset()) -> tuple[Span, ...]:
    """Turn inline Markdown into styled spans. `mentioned` holds the case-folded names whose `@name` stands out."""
    spans: list[Span] = []
    styles = [Span("")]
    for token in inline.children or ():
        style = styles[-1]
        if token.nesting < 0:
            styles.pop()
        elif token.nesting > 0:
            styles.append(_opened(style, token))
        elif token.type == "code_inline":
            is_file = not style.link and names_a_file(token.content)
            spans.append((_linked(style, token.content) if is_file else style)._replace(text=token.content, code=True))
        elif token.type in ("softbreak", "hardbreak"):
            spans.append(style._replace(text="\n"))
        elif token.type == "image":
            source = str(token.attrs["src"])
            spans.append(_linked(style, source)._replace(text=token.content or source))
        elif style.link:
            spans.append(style._replace(text=token.content))
        else:
            spans += _words(token.content, style, mentioned)
    return tuple(spans)


def _opened(style: Span, token: Token) -> Span:
    match token.tag:
        case "strong":
            return style._replace(bold=True, color=style.color or "text_strong")
        case "em":
            return style._replace(italic=True)
        case "s":
            return style._replace(strike=True)
        case _:
            return _linked(style, str(token.attrs.get("href", "")))


def _linked(style: Span, target: str) -> Span:
    return style._replace(link=target, color="accent" if can_open(target) else style.color)


def _words(text: str, style: Span, mentioned: frozenset[str]) -> Iterator[Span]:
    for index, piece in enumerate(_LINK_OR_MENTION.split(text)):
        if index % 2 and not piece.startswith("@"):
            address = piece.rstrip(".,;:!?'" if "(" in piece else ".,;:!?')")
            yield _linked(style, address)._replace(text=address)
            piece = piece[len(address) :]
        elif index % 2 and piece[1:].casefold() in mentioned:
            yield style._replace(text=piece, bold=True, color="accent")
            continue
        if piece:
            yield style._replace(text=piece)
