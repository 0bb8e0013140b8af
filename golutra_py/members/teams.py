"""Adds, changes, stops and removes the members of every workspace."""

import asyncio
import shutil
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from golutra_py.chat.channels import clear_conversation
from golutra_py.chat.names import valid_name
from golutra_py.chat.renaming import rename_fallbacks, rename_in_schedules
from golutra_py.chat.wakeups import Wakeups
from golutra_py.members.accounts import account_of
from golutra_py.members.apps import Apps
from golutra_py.members.endings import Stop
from golutra_py.members.live import LiveMember
from golutra_py.members.loop import Parts
from golutra_py.members.origins import Origin, Origins
from golutra_py.protocol import limits
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.events import MemberChanged, MemberRemoved
from golutra_py.protocol.ids import ConversationId, MemberId, TaskId, WorkspaceId
from golutra_py.protocol.mentions import EVERYONE
from golutra_py.protocol.models import SHELL, DeliveryState, Member, MemberSpec, Team, fold_name
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.members import StoredGauges, StoredMember
from golutra_py.vcs import unowned, worktrees
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.git import nearest_git_entry
from golutra_py.work.workplace import ClientEnv


class ForTask(NamedTuple):
    """What a task decides about a member that is made for it."""

    id: TaskId | None = None
    branch_name: str = ""
    target: str | None = None
    has_strangers_code: bool = False


_NO_TASK = ForTask()


class Teams:
    """Adds, changes and removes the members of every workspace.

    Each change is stored first, and only then made in memory or to a process: a refusal changes nothing.
    """

    def __init__(self, parts: Parts, wakeups: Wakeups, apps: Apps) -> None:
        """Bring each stored member to life. Each picks up where the last engine left off."""
        self._parts = parts
        self._store = parts.store
        self._handoffs = parts.handoffs
        self._launcher = parts.launcher
        self._workplaces = parts.workplaces
        self._wakeups = wakeups
        self._apps = apps
        self.origins = Origins(parts)
        self._members: dict[MemberId, LiveMember] = {}
        self._workplaces.changed.connect(self._announce)
        for member in self._store.members.all():
            self._bring_to_life(member.id)

    async def close(self) -> None:
        await asyncio.gather(*(member.close() for member in self._members.values()))

    @property
    def is_active(self) -> bool:
        """Whether a program runs, or a message waits: for a usage limit to reset, say."""
        return any(one.is_active or self._store.deliveries.next_for(one.id) for one in self._members.values())

    def member(self, member_id: MemberId) -> LiveMember:
        if member_id not in self._members:
            raise NotFoundError("There is no such member.")
        return self._members[member_id]

    def members(self, workspace_id: WorkspaceId) -> list[LiveMember]:
        return [self._members[member.id] for member in self._store.members.of_workspace(workspace_id)]

    def running(self) -> list[LiveMember]:
        return [member for member in self._members.values() if member.is_active]

    def describe(self, workspace_id: WorkspaceId) -> Team:
        return Team(
            workspace=self._store.workspaces.get(workspace_id),
            members=[member.describe() for member in self.members(workspace_id)],
            conversations=self._store.conversations.of_workspace(workspace_id),
            has_repository=nearest_git_entry(self._store.workspaces.get(workspace_id).path) is not None,
            has_tasks=self._store.tasks.count(workspace_id) > 0,
        )

    async def catch_up(self, member_ids: Iterable[MemberId]) -> None:
        """Let these members look at their queues, so that an answer can say whether a message went or why it waits."""
        await asyncio.gather(*(self._members[one].catch_up() for one in member_ids if one in self._members))

    def validated(self, spec: MemberSpec, env: dict[str, str]) -> MemberSpec:
        """Return the spec as it is stored, or refuse it."""
        if spec.sandbox and spec.cli.strip().lower() == SHELL:
            raise RefusedError(Phrase.SHELL_IS_YOURS.code())
        self._launcher.settings.read()  # a broken file is reported now, not when the member is half made
        return self._launcher.validated(spec.model_copy(update={"name": valid_name(spec.name)}), env)

    def as_pattern(self, spec: MemberSpec, env: dict[str, str]) -> MemberSpec:
        """Return the spec from which new agents are made, each with a worktree and a conversation of its own."""
        if not (spec := self.validated(spec.model_copy(update={"worktree": True}), env)).is_agent:
            raise RefusedError(Phrase.SHELL_TAKES_NO_REQUEST.code(name=spec.name))
        return self._launcher.without_conversation(spec)

    def require_room(self, workspace_id: WorkspaceId, names: list[str], *, renaming: int | None = None) -> None:
        """Refuse if the workspace cannot take members of these names."""
        others = [one for one in self._store.members.of_workspace(workspace_id) if one.id != renaming]
        if len(others) + len(names) > limits.MEMBERS:
            raise RefusedError(Phrase.TOO_MANY_MEMBERS.code(most=limits.MEMBERS))
        folded = {fold_name(name) for name in names}
        if EVERYONE in folded:
            raise RefusedError(Phrase.RESERVED_NAME.code())
        for other in others:
            if fold_name(other.name) in folded:
                raise RefusedError(Phrase.MEMBER_EXISTS.code(name=other.name))

    def require_fallback(self, workspace_id: WorkspaceId, spec: MemberSpec, own_id: MemberId | None = None) -> None:
        """Refuse a spec whose fallback is no other agent of the workspace."""
        others = (one for one in self._store.members.of_workspace(workspace_id) if one.id != own_id)
        names = {fold_name(one.name) for one in others if one.spec.is_agent and spec.is_agent}
        if spec.fallback and fold_name(spec.fallback) not in names:
            raise RefusedError(Phrase.BAD_FALLBACK.code(name=spec.fallback))

    async def add(
        self,
        workspace_id: WorkspaceId,
        spec: MemberSpec,
        client: ClientEnv | None,
        task: ForTask = _NO_TASK,
        *,
        origin: Origin | None = None,
    ) -> Member:
        workspace = self._store.workspaces.get(workspace_id)
        if not workspace.exists:
            raise RefusedError(Phrase.FOLDER_GONE.code(folder=workspace.path))
        env = (await self._workplaces.at(workspace.path, client)).env
        spec = self.validated(spec, env)
        self.require_room(workspace_id, [spec.name])
        new, files = None, origin.files if origin else None
        if spec.worktree:
            new = await worktrees.create(
                workspace.path,
                spec.name,
                env,
                branch_name=task.branch_name,
                target=files.target if files else task.target,
                includes=not task.has_strangers_code,
                start=files.commit if files else None,
            )
        path, subfolder = (new.path, new.subfolder) if new else (None, "")
        try:
            if new and files:
                new = await files.write_to(new)
            with self._store.transaction():
                self.require_room(workspace_id, [spec.name])  # another request may have come in between
                member = self._store.members.add(workspace_id, spec, path, subfolder, task.id)
                chat = self._store.conversations.add_direct_chat(workspace_id, spec.name, member.id)
                if new:
                    self._store.work.add(member.id, new.target, new.base, new.belongings.as_json)
                if origin:
                    chat = self.origins.store(origin, member, chat.id)
        except Exception:
            if new:
                await worktrees.remove(await Checkout.at(workspace.path, env), new.path, new.branch)
            raise
        self._workplaces.adopt(member.id, client)
        if new:
            unowned.forget(new.path)
            self._workplaces.show(member.id, branch=new.branch, target=new.target, ahead=0, behind=0)
        live = self._bring_to_life(member.id)
        live.start()
        added = live.describe()
        self._store.publish(MemberChanged(workspace_id=workspace_id, member=added, chat=chat))
        if origin:
            await self._store.save(partial(self._parts.hand_overs.say_how, member.id, *origin.notes))
        return added

    async def update(self, member_id: MemberId, spec: MemberSpec, *, restart: bool) -> Member:
        place = await self._workplaces.of(member_id)
        live, old = self.member(member_id), place.member
        if spec.cli != old.cli and spec.definition == old.spec.definition:
            spec = spec.model_copy(update={"definition": ""})
        spec, old = self.validated(spec, place.user.env), self._store.members.get(member_id)
        if (spec.is_agent, spec.worktree) != (old.spec.is_agent, old.spec.worktree):
            raise RefusedError(Phrase.KEEPS_ITS_KIND.code())
        self.require_room(old.workspace_id, [spec.name], renaming=member_id)
        if spec.fallback != old.spec.fallback:
            self.require_fallback(old.workspace_id, spec, member_id)
        moves = account_of(spec) != account_of(old.spec)
        with self._store.transaction():
            if spec.name != old.name:
                rename_in_schedules(self._store, old, spec.name)
                rename_fallbacks(self._store, old, spec.name)
            self._store.conversations.update(self._store.conversations.direct_chat_id(member_id), name=spec.name)
            self._store.members.update(member_id, spec=spec)
            if moves:
                self._parts.hand_overs.change_account(old, spec)
            if (spec.model, spec.profile) != (old.spec.model, old.spec.profile):
                self._store.members.update(member_id, gauges=StoredGauges(context_used=old.gauges.context_used))
        if moves:
            await live.catch_up()
        elif restart or spec.wants_sandbox != old.spec.wants_sandbox:
            live.restart_when_idle()
        for member in self.members(old.workspace_id):
            member.announce()  # also those whose fallback has a new name
        return live.describe()

    async def start(self, member_id: MemberId, client: ClientEnv, *, restart: bool, fresh: bool = False) -> None:
        """Start a member at the user's word, which is also when an edited CLI file is read again."""
        live = self.member(member_id)
        if restart or not live.is_active:
            self._store.members.update(member_id, spec=self._launcher.reread(self._store.members.get(member_id).spec))
            self._workplaces.adopt(member_id, client)
            await live.stop(Stop.BY_THE_USER, keep_queue=True, forget=fresh)
            live.start()

    async def stop(self, member_id: MemberId) -> None:
        """Stop a member and its app, and cancel its queue. On a full disk, that is stored when there is room."""
        await self.member(member_id).stop(Stop.BY_THE_USER, keep_queue=False)
        await self._apps.stop(member_id)

    async def remove(self, member_id: MemberId, *, discard: bool = False) -> None:
        """Delete a member, then end its program and clear its folders away. Only a task agent's chat is kept."""
        live, member = self.member(member_id), self._store.members.get(member_id)
        if self._workplaces.standing(member_id).merge_stage:
            raise RefusedError(Phrase.ALREADY_MERGING.code(name=member.name))
        work = self._store.work.find(member_id)
        with self._store.transaction():
            live.store_removal()
            self._delete(member)
        del self._members[member_id]
        self._wakeups.unregister(member_id)
        self._launcher.revoke_token(member_id)
        for other in self.members(member.workspace_id):
            other.announce()  # it may have been their fallback
        await live.discard()
        await self._apps.forget(member_id)
        await asyncio.to_thread(shutil.rmtree, self._launcher.scratch(member_id), ignore_errors=True)
        await self._parts.worktrees.clear_away(member, work, discard=discard)

    def _delete(self, member: StoredMember) -> None:
        conversations = self._store.conversations
        for channel in conversations.of_workspace(member.workspace_id):
            if channel.lead_id == member.id:
                conversations.update(channel.id, lead_id=None)
        self._handoffs.forget_member(member.id)
        rename_fallbacks(self._store, member, "")
        chat_id = conversations.direct_chat_id(member.id)
        if member.task_id is None:
            self._store.messages.clear(chat_id)
        self._store.publish(MemberRemoved(workspace_id=member.workspace_id, member_id=member.id))
        conversations.close(chat_id, member.task_id) if member.task_id else conversations.delete(chat_id)
        self._store.usage.keep_of_removed(member.id, member.name, member.workspace_id)
        self._store.members.delete(member.id)

    def clear(self, conversation_id: ConversationId, *, delete: bool) -> None:
        """Clear or delete a conversation, and interrupt the turns that are answering in it."""
        conversation = self._store.conversations.get(conversation_id)
        members = self.members(conversation.workspace_id)
        answering = [member for member in members if member.answering_in == conversation_id]
        clear_conversation(self._store, conversation, delete=delete)
        for member in answering:
            member.end_turn_only()
        for member in members:
            self._wakeups.wake(member.id)

    def stop_all(self, workspace_id: WorkspaceId) -> None:
        """End every chain, queue and turn of a workspace. The turns end even if the rest cannot be stored."""
        members = self.members(workspace_id)
        try:
            with self._store.transaction():
                self._handoffs.stop_all([member.id for member in members])
        finally:
            for member in members:
                member.interrupt()

    def set_dnd(self, member_id: MemberId, on: bool) -> None:
        live = self.member(member_id)
        with self._store.transaction():
            self._store.members.update(member_id, dnd=on)
            if on:
                self._handoffs.end_queue(member_id, DeliveryState.SKIPPED, Phrase.DO_NOT_DISTURB.code())
        live.announce()

    def _announce(self, member_id: MemberId) -> None:
        if member_id in self._members:
            self._members[member_id].announce()

    def _bring_to_life(self, member_id: MemberId) -> LiveMember:
        wakeup = self._wakeups.register(member_id)
        wakeup.set()  # its queue may not be empty
        self._members[member_id] = LiveMember(member_id, self._parts, wakeup)
        return self._members[member_id]
