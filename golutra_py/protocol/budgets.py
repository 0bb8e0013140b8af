"""The ceiling on what a workspace or a task may spend."""

import re
from typing import Literal

from pydantic import BaseModel, Field

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import TaskId, WorkspaceId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import Request

_NUMBER = r"(\d{1,3}(?:,\d{3}){1,3}(?:\.\d+)?|\d{1,12}(?:\.\d+)?)"
_DOLLARS = re.compile(rf"\$ ?{_NUMBER}|{_NUMBER} ?(?:\$|usd|dollars?)")
_TOKENS = re.compile(rf"{_NUMBER} ?(?:([km])(?: ?tokens?)?|tokens?)")
_FACTORS = {None: 1, "k": 1000, "m": 1_000_000}


class Ceiling(BaseModel, frozen=True, extra="forbid"):
    """An amount of US dollars, or of input and output tokens together."""

    amount: float = Field(gt=0, allow_inf_nan=False)
    unit: Literal["dollars", "tokens"]

    def worded(self, amount: float | None = None) -> str:
        """Return this amount, or another of its unit, as `parse_ceiling` reads it."""
        amount = self.amount if amount is None else amount
        if self.unit == "tokens":
            return f"{amount:,.0f} tokens"
        return f"${amount:,.4f}".removesuffix("0").removesuffix("0")


def parse_ceiling(text: str) -> Ceiling | None:
    """Read `$5`, `5usd`, `200k` or `2M tokens`. `off` and no text are no ceiling."""
    words = " ".join(text.lower().split())
    if words in ("", "off", "none"):
        return None
    if (found := _DOLLARS.fullmatch(words)) and (amount := float((found[1] or found[2]).replace(",", ""))):
        return Ceiling(amount=amount, unit="dollars")
    if (found := _TOKENS.fullmatch(words)) and (count := round(float(found[1].replace(",", "")) * _FACTORS[found[2]])):
        return Ceiling(amount=count, unit="tokens")
    raise RefusedError(Phrase.BAD_BUDGET.code(text=text[:40]))


class Budget(BaseModel):
    """A ceiling, and what has been spent under it."""

    ceiling: Ceiling
    spent: float  # in the ceiling's unit


class GetBudget(Request[Budget | None]):
    workspace_id: WorkspaceId
    task_id: TaskId | None = None  # None for the workspace's own


class SetBudget(Request[Budget | None]):
    """Sets, changes or removes a budget. What was spent under the former ceiling still counts."""

    workspace_id: WorkspaceId
    task_id: TaskId | None = None
    ceiling: Ceiling | None
