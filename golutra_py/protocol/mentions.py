"""Whom a text addresses. The composer and the engine use the same rule."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

import regex as re  # its \w includes vowel signs and tone marks, which Hindi and Thai names have

from golutra_py.protocol.models import Conversation, MemberSpec, Message, fold_name

EVERYONE = "all"

_FENCED = re.compile(r"^[ \t>]*(`{3,}|~{3,})[^`\n]*$.*?(?:^[ \t>]*\1[`~]*[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_CODE_SPAN = re.compile(r"(?<!`)(`{1,8})(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)\1(?!`)")
# Chinese and Japanese run a name straight into the words around it.
UNSPACED = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
_SPACED_LETTER = rf"[^\W{UNSPACED}]"


class _Addressable(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def spec(self) -> MemberSpec: ...


_Member = TypeVar("_Member", bound=_Addressable)


def without_code(text: str) -> str:
    return _CODE_SPAN.sub("`", _FENCED.sub("`", text.replace("\r\n", "\n")))


def mentioned(text: str, names: Iterable[str]) -> list[str]:
    """Those of `names`, and `EVERYONE`, that the text mentions outside code and addresses, in order."""
    by_fold = {fold_name(name): name for name in (*names, EVERYONE)}
    found = re.finditer(rf"(?<!{_SPACED_LETTER})(?<![\\/@]){_mention(by_fold)}", fold_name(without_code(text)))
    return list(dict.fromkeys(by_fold[match[1]] for match in found))


def handed_to(text: str, names: Iterable[str]) -> list[str]:
    """Those whom a reply hands on to: the mentions with which one of its lines starts, outside code."""
    by_fold = {fold_name(name): name for name in (*names, EVERYONE)}
    mention = _mention(by_fold)
    # Models like to put the name in bold, or the line in a list.
    start = rf"(?m)^ {{0,3}}(?:[-*+] |\d+[.)] )?[*_]{{0,2}}(?:{mention}(?: and |[*_ ,，、&]){{0,8}})+"
    heads = (head[0] for head in re.finditer(start, fold_name(without_code(text))))
    return list(dict.fromkeys(by_fold[name] for head in heads for name in re.findall(mention, head)))


def said_in(message: Message) -> list[str]:
    """Return all that the author said in a message, in order: its remarks between tool calls, then its text."""
    return [*(step.text for step in message.steps if step.kind == "remark"), message.text]


def recipients(text: str, conversation: Conversation, members: Sequence[_Member]) -> list[_Member]:
    """Who gets the user's message. `@all` never reaches a shell."""
    if conversation.member_id:
        return [member for member in members if member.id == conversation.member_id]
    names = mentioned(text, (member.name for member in members))
    if not names:
        return [member for member in members if member.id == conversation.lead_id]
    return [member for member in members if member.name in names or (EVERYONE in names and member.spec.is_agent)]


def without_leading_mentions(text: str, names: Iterable[str]) -> str:
    folded = {fold_name(name) for name in (*names, EVERYONE)}
    while (head := re.match(r"\s*[@＠](\S+?)[:,]?(?:\s+|$)", text)) and fold_name(head[1]) in folded:
        text = text[head.end() :]
    return text


def _mention(folded_names: Iterable[str]) -> str:
    def whole(name: str) -> str:
        ends_unspaced = re.match(f"[{UNSPACED}]", name[-1])
        return re.escape(name) + ("" if ends_unspaced else rf"(?![./-]?{_SPACED_LETTER})")

    return f"@({'|'.join(whole(name) for name in sorted(folded_names, key=len, reverse=True))})"
