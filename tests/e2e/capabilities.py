"""The columns of the table in clis.py.

A step is one of the scripted model's. A choice is a place among a card's options, or how its label starts. A pattern is
for `chatting.like`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from golutra_py.protocol.phrases import Phrase


class Requests(NamedTuple):
    """How it asks before it writes long.txt, edits a.py and runs a command that fails."""

    command: str
    output: str  # pattern
    command_card: str = "*{command}*"  # pattern
    command_effects: list[str] | None = None
    titles: tuple[str, str] = ("", "")  # in the cards of the write and the edit
    yes: int | str = 0
    diff: str = "* one\n-two\n+2*"  # pattern
    step_has_the_cards_diff: bool = False
    at_once: int = 1  # how many of the last calls the model makes together


class Refusals(NamedTuple):
    no: int | str  # the choice
    reason_joins_the_turn: bool  # otherwise the turn ends, and the reason is the next message
    key: str = ""  # that refuses in the terminal, if it is not the number of the choice
    line_break: str = "\\n"  # of a reason, in the JSON of the tool's result


class Field(NamedTuple):
    """One card of a form, and its answer."""

    text: str
    choices: list[int | str]
    words: str = ""
    multiple: bool = False
    descriptions: list[str] | None = None


class Form(NamedTuple):
    """Questions that the model asks in one call."""

    step: dict
    fields: list[Field]
    told: str  # a pattern of the tool's result, without its backslashes


class Plans(NamedTuple):
    propose: dict  # the step
    no: int | str
    yes: int | str
    effects: list[str] | None = None
    file: str = ""  # a regular expression that finds, in the model's instructions, where the plan must be written
    file_name: str = ""  # to add if that is a folder
    asks_to_write: bool = False
    trims: bool = False
    feedback_is_a_result: bool = False  # otherwise the model gets it as the user's words
    feedback_ends_the_turn: bool = False
    approval: str = ""  # in the tool's result
    approval_prompt: str = ""  # in a prompt that the CLI writes itself
    builds_in_the_reply: bool = False  # to the message that asked for the plan


class ToDos(NamedTuple):
    steps: list[dict]
    shown: list[tuple[str, str]]
    asks: bool = False


class Typing(NamedTuple):
    """How a test types into a turn: while this text streams or, without one, while a command runs."""

    stream: dict | None = None
    shown: str = ""  # once the turn is under way
    queued: str = ""  # shown while the words wait for the command


class Commands(NamedTuple):
    prints: dict[str, str]  # patterns
    listed: dict[str, str]  # a pattern of the description
    templates: tuple[str, ...] = ()  # for which it writes a prompt itself


class Compaction(NamedTuple):
    """One cause of a compaction: a turn that is too large, or a command after it."""

    tokens: int = 10  # of the turn's prompt
    error: str = ""  # with which the turn's first request fails
    typed: str = ""
    sent: str = ""
    prints: bool = False
    summary: dict | None = None  # the step, if the CLI is particular about it
    noted_with_the_reply: bool = False


class Agents(NamedTuple):
    """Sub-agents that work in the background. `start` makes the step from a prompt."""

    start: Callable[[str], dict]
    stoppable: bool
    listed_by_prompt: bool = False  # otherwise as "Count files"
    result_is_the_reply: bool = False  # otherwise the model is told, and answers
    result_is_a_tools: bool = False
    shell_arguments: dict | None = None  # that keep its command in the foreground


class Shells(NamedTuple):
    """Commands that run in the background."""

    arguments: dict
    report: str = ""  # a pattern of what the model says when it hears of the end
    quotes_the_description: bool = False  # in that news, and in the list of background work
    end_is_a_result: bool = False
    asks: bool = False


class Retry(NamedTuple):
    """A failure after which the CLI tries again."""

    step: dict
    phrases: tuple[Phrase, ...]
    words: str = "*"  # pattern
    seconds: tuple[int, int] | None = None  # the next try is so far off
    shown_within: int = 120
    sleeps_on: bool = False  # even after an interrupt, and takes the next message only then


class Limit(NamedTuple):
    """A used-up quota. `step` makes the failure from the time of the reset."""

    step: Callable[[int], dict]
    words: str = "*"  # pattern
    off_by: int = 0  # seconds
    menu: str = ""  # how it starts, if the CLI asks what to do


class Usage(NamedTuple):
    """What it counts. `events` is a history to count across, as test_usage.py plays it."""

    events: tuple[str, ...]
    model: str | None
    context_size: int | None  # None where it only assumes one for the scripted model
    context_counts: str | None  # "input", or "both" with the output
    counts_side_requests: bool = False
    counts_a_summary: bool = False
    sub_agent: Callable[[Callable], dict] | None = None  # makes the step, given `World.script`
    cost_of_a_turn: float | None = None


@dataclass(frozen=True)
class Cli:
    """One row. A scenario leaves a CLI out if the column that it needs is empty."""

    name: str
    read: Callable[[str], dict]
    write: Callable[[str, str], dict]
    edit: Callable[[str, str, str], dict] | None = None
    requests: Requests | None = None
    refusals: Refusals | None = None
    form: Form | None = None
    single_questions: dict[str, Form] = field(default_factory=dict)
    plans: Plans | None = None
    to_dos: ToDos | None = None
    steered_during: dict[str, dict] = field(default_factory=dict)  # first steps
    steering_shows: tuple[str, ...] = ()  # while a message waits for a command
    typing: Typing | None = None
    commands: Commands | None = None
    compactions: dict[str, Compaction] = field(default_factory=dict)
    agents: Agents | None = None
    shells: Shells | None = None
    keeps_cut_words: bool = False  # as a remark before the retry's
    short_retry: Retry | None = None
    long_retries: dict[str, Retry] = field(default_factory=dict)
    limit: Limit | None = None
    usage: Usage | None = None
