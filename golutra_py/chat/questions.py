"""Tells whether a reply ends with a question that its member waits on. It goes by the words, in English and Chinese."""

import re

_END_CHARS = 4000
_SHOWN_CHARS = 600
_CODE = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)")
_NOT_ITS_WORDS = re.compile(r"`[^`\n]*`|https?://\S+|(?m:^ *>.*)|\"[^\"\n]*\"|“[^”\n]*”")
_LISTS = re.compile(r"\s*(?:[-*+•]\s|\(?\w{1,2}[.)、]|\*\*\(?\w{1,2}[.):]|\||(?:\*\*)?option \w)", re.IGNORECASE)
_SENTENCE_ENDS = re.compile(r"(?<=[.!?])[*_)]*\s+|(?<=[。！？])|\n")
_ASKS = re.compile(
    r"[?？][*_)\s]*$"
    r"|\b(?:wait|waiting) (?:for|on|until) (?:you|your)\b|\bawaiting your\b"
    r"|\bplease (?:confirm|choose|pick|decide|advise|clarify|tell me|specify|provide)\b"
    r"|\b(?:let me know|tell me) (?:which|whether|how you|what you|when you)\b"
    r"|\bneed (?:you to|your (?:answer|approval|confirmation|decision|go-ahead|input|permission))\b"
    r"|请(?:你|您)?(?:确认|选择|告诉我|告知|决定|提供)|等待?(?:你|您)",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"\b(?:anything|something|what) else\b|\b(?:how|what) (?:can|may) i (?:help|do for|assist)"
    r"|\bwhat would you like (?:me )?to (?:do|work on)(?: next| today)?\W*$"
    r"|还有(?:什么|其他|别的)|有什么(?:可以|能|需要)",
    re.IGNORECASE,
)


def closing_question(text: str) -> str:
    """Return the end of a reply if it asks something there: its last paragraph, with any options after that."""
    paragraphs = [one.strip() for one in re.split(r"\n\s*\n", _CODE.sub("", text)[-_END_CHARS:]) if one.strip()]
    first = len(paragraphs) - 1
    while first > 0 and _LISTS.match(paragraphs[first]):
        first -= 1
    end = "\n\n".join(paragraphs[first:])
    sentences = _SENTENCE_ENDS.split(_NOT_ITS_WORDS.sub("…", end))
    if not any(_ASKS.search(one) and not _COURTESY.search(one) for one in sentences):
        return ""
    return end if len(end) <= _SHOWN_CHARS else f"…{end[-_SHOWN_CHARS:]}"
