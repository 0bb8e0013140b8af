"""The team tools for the task board. They are pre-approved, so none can set a check, merge, or finish a task."""

from typing import Any

from pydantic import BaseModel, Field

from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.tasks import MAX_AFTER, MAX_BODY_CHARS, MAX_NOTE_CHARS, MAX_TITLE_CHARS
from golutra_py.protocol.tools import Arguments, Tool


class ListedTask(BaseModel):
    id: TaskId
    title: str
    body: str
    state: str
    members: list[str]
    after: list[TaskId]
    note: str
    reason: str  # why it does not go on


class TaskList(BaseModel):
    tasks: list[ListedTask]
    left_out: int  # for lack of room; the finished ones go first


class NewTask(Arguments):
    title: str = Field(max_length=MAX_TITLE_CHARS)
    body: str = Field(default="", max_length=MAX_BODY_CHARS, description="All that its member needs to know.")
    member: str = Field(default="", description="The teammate who is to do it. Without one, anybody can claim it.")
    new_agent: bool = Field(default=False, description="A new agent like you does it, with a worktree of its own.")
    after: list[TaskId] = Field(default=[], max_length=MAX_AFTER, description="Ids of tasks that must be done first.")


class ClaimTask(Arguments):
    id: TaskId


class UpdateTask(Arguments):
    id: TaskId
    note: str = Field(default="", max_length=MAX_NOTE_CHARS)
    blocked: bool = Field(default=False, description="You cannot do it, and give it back. Say why in the note.")


LIST_TASKS = Tool("list_tasks", "Lists the tasks on your team's board.", Arguments, TaskList, read_only=True)
ADD_TASK = Tool(
    "add_task",
    "Puts a task on the board. It starts by itself once the tasks before it are done and its member is free. "
    "End your turn when you have added all: you get a message when each has ended.",
    NewTask,
    ListedTask,
)
CLAIM_TASK = Tool(
    "claim_task",
    "Takes a task that has no member. Do not begin it: end your turn, and it comes to you as a message.",
    ClaimTask,
    ListedTask,
)
UPDATE_TASK = Tool(
    "update_task",
    "Leaves a note on your task, or gives it back. To finish a task, just end your turn.",
    UpdateTask,
    ListedTask,
)
TASK_TOOLS: tuple[Tool[Any, Any], ...] = (LIST_TASKS, ADD_TASK, CLAIM_TASK, UPDATE_TASK)
