"""What the user asks for about pull requests."""

import contextlib
import uuid

from golutra_py.board import descriptions
from golutra_py.board.planning import Planning
from golutra_py.board.workshop import Workshop
from golutra_py.chat.handoffs import Handoffs
from golutra_py.forges.api import ForgeError
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, TaskId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.pull_requests import CommentState, Description
from golutra_py.protocol.tasks import AttemptState, OpenPullRequest, TaskSpec
from golutra_py.storage.tasks import StoredTask
from golutra_py.vcs import targets
from golutra_py.work.routes import Route
from golutra_py.work.work import Work
from golutra_py.work.workplace import MemberWorkplace


class PullRequests:
    def __init__(self, workshop: Workshop, planning: Planning, handoffs: Handoffs) -> None:
        self._workshop = workshop
        self._store = workshop.store
        self._planning = planning
        self._handoffs = handoffs

    async def draft(self, place: MemberWorkplace) -> Description:
        """Return what a pull request for the member's work would say. Nothing is pushed."""
        member, work = place.member, await Work.read(self._store, place)
        attempt = self._store.attempts.in_folder_of(member.id)
        task = self._store.tasks.get(attempt.task_id) if attempt else None
        base = (task and task.target) or targets.local_branch(work.target)
        route = await self._workshop.routes.of(member.workspace_id, base, task.remote if task else None)
        text = (attempt and attempt.description) or await descriptions.ask_for_description(
            self._workshop, place, work.base
        )
        if attempt and text:
            self._store.attempts.update(attempt.id, description=text)
        title, body = descriptions.title_and_body(text or (attempt and attempt.commit_message) or "")
        check = self._workshop.check_of(task) if task else self._store.workspaces.commands(member.workspace_id).check
        return Description(
            title=title
            or (task.spec.title if task else (await self._workshop.merges.plan(place)).message.partition("\n")[0]),
            body=body,
            footer=descriptions.footer(task.source if task else None, check),
            base=base,
            repository=str(route.forge.repository),
        )

    async def open(self, request: OpenPullRequest) -> TaskId:
        """Push the work, and return its task when that has ended, however it did, or waits for the forge."""
        held = self._store.attempts.in_folder_of(request.member_id) if request.member_id else None
        if task_id := request.task_id or (held and held.task_id):
            await self._push(self._store.tasks.get(task_id), request)
        elif request.member_id:
            task_id = await self._adopt(await self._workshop.workplaces.of(request.member_id, request.env), request)
        else:
            raise RefusedError("Name a task or a member.")
        await self.until_pushed(task_id)
        return task_id

    async def until_pushed(self, task_id: TaskId) -> None:
        def is_on_its_way() -> bool:
            attempts = self._store.attempts.of_round(task_id, self._store.tasks.get(task_id).round)
            return any(
                one.state is AttemptState.CHECKING or (one.state is AttemptState.PUSHING and one.reason is None)
                for one in attempts
            )

        await self._workshop.until(lambda: not is_on_its_way())

    async def _push(self, task: StoredTask, request: OpenPullRequest) -> None:
        transitions = self._workshop.transitions
        transitions.allowing(task, "pr", request.member_id)
        self._workshop.workplaces.offer(task.workspace_id, request.env)
        route = await self._workshop.routes.of(task.workspace_id, request.base or task.target, task.remote)
        if (base := request.base or task.target) and not self._store.tasks.describe(task.id).has_open_pull_request:
            await _require_base(route, base)
        with self._store.transaction():
            attempt = transitions.allowing(task := self._store.tasks.get(task.id), "pr", request.member_id)
            if request.base and not self._store.tasks.describe(task.id).has_open_pull_request:
                self._store.tasks.update(task.id, target=request.base)
            title, body = descriptions.title_and_body(attempt.description or attempt.commit_message or task.spec.title)
            is_edited = bool(request.title.strip()) or request.body is not None
            transitions.push(task, attempt, _joined(request, title, body) if is_edited else "")

    async def _adopt(self, place: MemberWorkplace, request: OpenPullRequest) -> TaskId:
        """Make a task of work from the chat, so that it is checked, pushed and followed like any."""
        member, plan = place.member, await self._workshop.merges.plan(place)
        if not plan.files:
            raise RefusedError(Phrase.NOTHING_TO_MERGE.code())
        if request.tree not in (None, plan.tree):
            raise RefusedError(Phrase.WORK_CHANGED.code(name=member.name))
        if (target := request.base or plan.target) is None:
            raise RefusedError(Phrase.NO_TARGET.code(name=member.name))
        self._workshop.workplaces.offer(member.workspace_id, request.env)
        await _require_base(await self._workshop.routes.of(member.workspace_id, target), target)
        title, body = descriptions.title_and_body(_joined(request, *descriptions.title_and_body(plan.message)))
        with self._store.transaction():
            self._require_no_task(member.id)
            spec = TaskSpec(title=title, member_ids=[member.id], pr=True)
            task = self._planning.add(member.workspace_id, spec, uuid.uuid4().hex, target=target)
            notice = Phrase.ADOPTED.code(name=member.name, id=task.id)
            chain_id = self._store.messages.add_notice(
                self._store.conversations.direct_chat_id(member.id), notice, member.id
            )
            self._workshop.transitions.adopt(task, member.id, chain_id, f"{title}\n{body}" if request.title else "")
        return task.id

    def _require_no_task(self, member_id: MemberId) -> None:
        if attempt := self._store.attempts.open_for(member_id):
            raise RefusedError(Phrase.TASK_HAS_BEGUN.code(id=attempt.task_id))

    def decide(self, task: StoredTask, keys: list[str], *, send: bool) -> None:
        """Make comments due, or dismiss them. They go to the agent as soon as it has ended what it is doing."""
        if self._store.pull_requests.find(task.id) is None:
            raise RefusedError(Phrase.TASK_HAS_NO_PULL_REQUEST.code(id=task.id))
        with self._store.transaction():
            self._store.pull_requests.move_comments(task.id, keys, CommentState.DUE if send else CommentState.DISMISSED)
            for attempt in self._store.attempts.of_round(task.id, task.round):
                if send and attempt.message_id and attempt.state is AttemptState.PROPOSED:
                    self._handoffs.resume_chain(attempt.message_id)
            self._workshop.transitions.hear_of_pull_request(task.id)

    def confirm(self, task: StoredTask) -> None:
        if task.unconfirmed and not task.has_ended:
            with self._store.transaction():
                self._store.tasks.update(task.id, unconfirmed=False)
                self._workshop.transitions.let_go(self._store.tasks.get(task.id))


async def _require_base(route: Route, branch: str) -> None:
    """Refuse a branch that the remote lacks while the work can still be merged here. The push meets other trouble."""
    with contextlib.suppress(ForgeError):
        await route.fetch_base(branch)


def _joined(request: OpenPullRequest, title: str, body: str) -> str:
    """Return a description with what the user has written in place of this title and body."""
    return f"{' '.join(request.title.split()) or title}\n{body if request.body is None else request.body}"
