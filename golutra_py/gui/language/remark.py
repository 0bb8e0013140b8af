"""Some words with a colour."""

from typing import NamedTuple


class Remark(NamedTuple):
    text: str
    color: str = "text_muted"  # a design token
