"""Adds up usage, and words its figures."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from golutra_py.gui.language.wording import translate
from golutra_py.protocol.models import UsageSum


class Totals(NamedTuple):
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    known_cost: float
    is_whole: bool  # every call has a cost
    is_estimate: bool

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def add_up(usage: Iterable[UsageSum]) -> Totals:
    parts = list(usage)
    return Totals(
        sum(each.input_tokens for each in parts),
        sum(each.cached_tokens for each in parts),
        sum(each.output_tokens for each in parts),
        sum(each.known_cost for each in parts),
        all(each.cost is not None for each in parts),
        any(each.cost_is_estimate for each in parts),
    )


def dollars_label(dollars: float) -> str:
    return f"${dollars:.2g}" if 0.0001 <= dollars < 0.01 else f"${dollars:,.2f}"


def cost_label(totals: Totals) -> str:
    """Return a cost that says so if it is an estimate, or only a part of the whole."""
    amount = "~" * totals.is_estimate + dollars_label(totals.known_cost)
    if totals.is_whole:
        return amount
    if totals.known_cost:
        return translate("Usage", "at least {cost}").format(cost=amount)
    return translate("Usage", "unknown")


def model_label(model: str) -> str:
    """Return a model's name without its provider and its date."""
    return re.sub(r"^.*/(?=.)|-20\d{6}\b", "", model)
