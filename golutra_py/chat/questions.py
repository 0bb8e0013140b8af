"""Tells whether a reply ends with a question that its member waits on. It goes by the words, in English and Chinese."""

import re

_LAST_BLOCKS = 40
_READ_CHARS = 2000  # of one block
_SHOWN_CHARS = 1500
_REMARK_CHARS = 160  # after a list of options, such as "I recommend the first."
_BLOCK = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|(?:^(?! *(?:```|~~~))[^\S\n]*\S[^\n]*\n?)+")
_NO_PROSE = re.compile(r"\s{2}| *(?:```|~~~|[-*+•>]\s|\||(?:\*\*)?(?:\(?\w{1,2}[.)、]|option \w))", re.IGNORECASE)
_NOT_ITS_WORDS = re.compile(r"`[^`\n]*`|https?://\S*[\w/]|(?m:^ *>.*)|\"[^\"\n]*\"|“[^”\n]*”|\B'[^'\n]*'\B")
_SENTENCE_ENDS = re.compile(r"(?<=[.!?])[*_)]*\s+|(?<=[。！？])|\n")
_QUESTION = re.compile(r"[?？](?:</\w+>|\W)*$")
_ADDRESSES = re.compile(r"\b(?:you|your|i|we|which|should|shall)\b|[你您我哪吗]", re.IGNORECASE)
_ANNOUNCES_QUESTIONS = re.compile(r"question|clarif|confirm|need to know|before i|问题|确认", re.IGNORECASE)
_WAITS = re.compile(
    r"\b(?:i|i'll|i'm)\b.{0,12}\bwait(?:ing)? (?:for|on|until) (?:you|your|confirmation|approval)\b"
    r"|^(?:waiting for|awaiting) your\b|\b(?:reply|answer) with\b"
    r"|\bplease (?:confirm|choose|pick|decide|advise|clarify|tell me|specify|provide)\b"
    r"|\b(?:let me know|tell me) (?:which|whether|how you|when you|if you want me to (?:proceed|go ahead|continue))\b"
    r"|\bi need (?:you to|your (?:answer|approval|confirmation|decision|go-ahead|input|permission))\b"
    r"|请(?:你|您)?(?:确认|选择|告诉我|告知|决定|提供)|等待?(?:你|您)",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"^\W*(?:(?:is there|do you need|would you like|need) )?(?:anything else|what else|any (?:other |more )?questions)"
    r"|\b(?:how|what) (?:can|may) i (?:help|do for|assist)"
    r"|\bwhat would you like (?:me )?to (?:do|work on)(?: next| today)?\W*$"
    r"|^还有(?:什么|其他|别的)|^有什么(?:可以|能|需要)",
    re.IGNORECASE,
)


def closing_question(text: str) -> str:
    """Return the end of a reply if it asks something there: its last paragraph, with the options or code after it."""
    blocks = [found[0].rstrip() for found in _BLOCK.finditer(text.replace("\r\n", "\n"))][-_LAST_BLOCKS:]
    prose = [at for at, block in enumerate(blocks) if not _NO_PROSE.match(block)] or [0]
    follows_options = len(prose) > 1 and prose[-2] + 1 < prose[-1] and len(blocks[prose[-1]]) <= _REMARK_CHARS
    for first in prose[-2:] if follows_options else prose[-1:]:
        if blocks and _asks(blocks[first], blocks[first + 1 :]):
            end = "\n\n".join(blocks[first:])
            return end if len(end) <= _SHOWN_CHARS else f"{end[:_SHOWN_CHARS]}…"
    return ""


def _asks(paragraph: str, after: list[str]) -> bool:
    lists = [one for one in after if not one.lstrip().startswith(("```", "~~~"))]
    words = "\n".join([paragraph, *lists] if _ANNOUNCES_QUESTIONS.search(paragraph) else [paragraph])
    sentences = [one.strip() for one in _SENTENCE_ENDS.split(_NOT_ITS_WORDS.sub("it", words[-_READ_CHARS:])) if one]
    return any(
        _WAITS.search(one) or (_QUESTION.search(one) and (one == sentences[-1] or _ADDRESSES.search(one)))
        for one in sentences
        if not _COURTESY.search(one)
    )
