"""Adds, changes, stops and removes the members of every workspace."""

import asyncio
import shutil
from collections.abc import Iterable

from golutra_py.chat.channels import clear_conversation
from golutra_py.chat.handoffs import Handoffs
from golutra_py.chat.names import checked_name
from golutra_py.chat.wakeups import Wakeups
from golutra_py.members.changes.tracker import ChangeTracker
from golutra_py.members.endings import cut_off
from golutra_py.members.launcher import Launcher
from golutra_py.members.loop import MemberLoop
from golutra_py.members.status import BranchState
from golutra_py.protocol import limits
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.events import MemberChanged, MemberRemoved
from golutra_py.protocol.mentions import EVERYONE
from golutra_py.protocol.merging import RemovalPlan
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import DeliveryState, Member, MemberSpec, Team, fold_name
from golutra_py.storage.members import StoredGauges, StoredMember
from golutra_py.storage.store import Store
from golutra_py.vcs import worktrees
from golutra_py.vcs.checkout import as_text


class Teams:
    """Adds, changes and removes the members of every workspace.

    Each change is stored first, and only then made in memory or to a process: a refusal changes nothing.
    """

    def __init__(
        self, store: Store, handoffs: Handoffs, launcher: Launcher, wakeups: Wakeups, changes: ChangeTracker
    ) -> None:
        """Run a loop for each stored member. Each picks up where the last engine left off."""
        self._store = store
        self._handoffs = handoffs
        self._launcher = launcher
        self._wakeups = wakeups
        self._changes = changes
        self._loops: dict[int, MemberLoop] = {}
        for member in store.members.all():
            self._run_loop(member.id)

    async def close(self) -> None:
        await asyncio.gather(*(loop.close() for loop in self._loops.values()))

    @property
    def is_active(self) -> bool:
        """Whether a program runs, or a message waits: for a usage limit to reset, say."""
        return any(
            loop.program.is_active or self._store.deliveries.next_for(loop.member_id) for loop in self._loops.values()
        )

    def loop(self, member_id: int) -> MemberLoop:
        if member_id not in self._loops:
            raise NotFoundError("There is no such member.")
        return self._loops[member_id]

    def loops(self, workspace_id: int) -> list[MemberLoop]:
        return [self._loops[member.id] for member in self._store.members.of_workspace(workspace_id)]

    def running(self) -> list[MemberLoop]:
        return [loop for loop in self._loops.values() if loop.program.is_active]

    def describe(self, workspace_id: int) -> Team:
        return Team(
            workspace=self._store.workspaces.get(workspace_id),
            members=[loop.describe() for loop in self.loops(workspace_id)],
            conversations=self._store.conversations.of_workspace(workspace_id),
            has_tasks=self._store.tasks.count(workspace_id) > 0,
        )

    async def catch_up(self, member_ids: Iterable[int]) -> None:
        """Let these members look at their queues, so that an answer can say whether a message went or why it waits."""
        await asyncio.gather(*(self._loops[one].catch_up() for one in member_ids if one in self._loops))

    def offer_environment(self, workspace_id: int, client_env: dict[str, str]) -> None:
        """Give a client's variables to the members that have none to start with: a hand-off may start any of them."""
        for loop in self.loops(workspace_id):
            loop.program.client_env = loop.program.client_env or client_env

    async def checked(self, spec: MemberSpec, client_env: dict[str, str] | None) -> MemberSpec:
        """Return the spec as it is stored, or refuse it."""
        self._launcher.settings.read()  # a broken file is reported now, not when the member is half made
        return await self._launcher.checked(spec.model_copy(update={"name": checked_name(spec.name)}), client_env)

    def check_room(self, workspace_id: int, names: list[str], *, renaming: int | None = None) -> None:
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

    async def add(self, workspace_id: int, spec: MemberSpec, client_env: dict[str, str]) -> Member:
        workspace = self._store.workspaces.get(workspace_id)
        if not workspace.exists:
            raise RefusedError(Phrase.FOLDER_GONE.code(folder=workspace.path))
        spec, env = await self.checked(spec, client_env), await self._launcher.environment(client_env)
        self.check_room(workspace_id, [spec.name])
        new = await worktrees.create(workspace.path, spec.name, env) if spec.worktree else None
        columns = {"worktree": new.path, "subfolder": new.subfolder} if new else {}
        try:
            with self._store.transaction():
                self.check_room(workspace_id, [spec.name])  # another request may have come in between
                member = self._store.members.add(workspace_id, spec, **columns)
                chat = self._store.conversations.add_direct_chat(workspace_id, spec.name, member.id)
        except Exception:
            if new:
                await worktrees.remove_if_merged(workspace.path, new.path, env)
            raise
        loop = self._run_loop(member.id)
        loop.program.client_env = client_env
        if new:
            loop.branch = BranchState(new.branch, ahead=0, behind=0)
        loop.program.start()
        added = loop.describe()
        self._store.publish(MemberChanged(workspace_id=workspace_id, member=added, chat=chat))
        self._store.conversations.announce(chat.id)  # for listeners that know no `chat`
        return added

    async def update(self, member_id: int, spec: MemberSpec, *, restart: bool) -> Member:
        loop, old = self.loop(member_id), self._store.members.get(member_id)
        if (spec.cli, spec.worktree) != (old.cli, old.spec.worktree):
            raise RefusedError("A member keeps its CLI and its folder. Add another member for other ones.")
        spec = await self.checked(spec, loop.program.client_env)
        self.check_room(old.workspace_id, [spec.name], renaming=member_id)
        with self._store.transaction():
            self._store.conversations.update(self._store.conversations.direct_chat_id(member_id), name=spec.name)
            self._store.members.update(member_id, spec=spec)
            if (spec.model, spec.profile) != (old.spec.model, old.spec.profile):
                self._store.members.update(member_id, gauges=StoredGauges(context_used=old.gauges.context_used))
        if restart and loop.program.is_active:
            loop.restart_when_idle()
        loop.announce()
        return loop.describe()

    async def start(self, member_id: int, client_env: dict[str, str], *, restart: bool, fresh: bool = False) -> None:
        """Start a member at the user's word, which is also when an edited CLI file is read again."""
        loop = self.loop(member_id)
        if restart or not loop.program.is_active:
            self._store.members.update(member_id, spec=self._launcher.reread(self._store.members.get(member_id).spec))
            loop.program.client_env = client_env
            await loop.program.stop(Phrase.STOPPED.code(), keep_queue=True, forget=fresh)
            await loop.catch_up()
            loop.program.start()

    async def stop(self, member_id: int) -> None:
        """Stop a member and cancel its queue. This works on a full disk too, and is stored when there is room."""
        loop = self.loop(member_id)
        await loop.program.stop(Phrase.STOPPED.code(), keep_queue=False)
        await loop.catch_up()

    async def plan_removal(self, member_id: int, client_env: dict[str, str]) -> RemovalPlan:
        member, env = self._store.members.get(member_id), await self._launcher.environment(client_env)
        if member.worktree and await worktrees.is_merged(member.workspace_path, member.worktree, env):
            ignored = await worktrees.ignored_files(member.worktree, env)
            return RemovalPlan(deletes_worktree=True, ignored=[as_text(path) for path in ignored])
        return RemovalPlan(deletes_worktree=False)

    async def remove(self, member_id: int) -> None:
        """Delete a member with its chat, then end its program and clear its folders away."""
        loop, member = self.loop(member_id), self._store.members.get(member_id)
        if loop.merge_stage:
            raise RefusedError(Phrase.ALREADY_MERGING.code(name=member.name))
        with self._store.transaction():
            loop.recorder.ended(cut_off(Phrase.STOPPED.code()))
            self._delete(member)
        loop.cancel()
        del self._loops[member_id]
        self._wakeups.unregister(member_id)
        self._launcher.revoke_token(member_id)
        await loop.program.close(Phrase.STOPPED.code())
        await asyncio.to_thread(shutil.rmtree, self._launcher.scratch(member_id), ignore_errors=True)
        if member.worktree:
            env = await self._launcher.environment(loop.program.client_env)
            if not await worktrees.remove_if_merged(member.workspace_path, member.worktree, env):
                general = self._store.conversations.of_workspace(member.workspace_id)[0]
                self._store.messages.add_notice(general.id, Phrase.WORKTREE_KEPT.code(member.worktree))

    def _delete(self, member: StoredMember) -> None:
        conversations = self._store.conversations
        for channel in conversations.of_workspace(member.workspace_id):
            if channel.lead_id == member.id:
                conversations.update(channel.id, lead_id=None)
        self._handoffs.forget_member(member.id)
        chat_id = conversations.direct_chat_id(member.id)
        self._store.messages.clear(chat_id)
        self._store.publish(MemberRemoved(workspace_id=member.workspace_id, member_id=member.id))
        conversations.delete(chat_id)
        self._store.members.delete(member.id)

    def clear(self, conversation_id: int, *, delete: bool) -> None:
        """Clear or delete a conversation, and interrupt the turns that are answering in it."""
        conversation = self._store.conversations.get(conversation_id)
        loops = self.loops(conversation.workspace_id)
        answering = [
            loop
            for loop in loops
            if (turn := loop.recorder.open_turn()) and loop.recorder.conversation_id(turn) == conversation_id
        ]
        clear_conversation(self._store, conversation, delete=delete)
        for loop in answering:
            loop.program.runner.interrupt()
        for loop in loops:
            self._wakeups.wake(loop.member_id)

    def stop_all(self, workspace_id: int) -> None:
        """End every chain, queue and turn of a workspace. The turns end even if the rest cannot be stored."""
        loops = self.loops(workspace_id)
        try:
            with self._store.transaction():
                self._handoffs.stop_all([loop.member_id for loop in loops])
        finally:
            for loop in loops:
                loop.interrupt()

    def set_dnd(self, member_id: int, on: bool) -> None:
        loop = self.loop(member_id)
        with self._store.transaction():
            self._store.members.update(member_id, dnd=on)
            if on:
                self._handoffs.end_queue(member_id, DeliveryState.SKIPPED, Phrase.DO_NOT_DISTURB.code())
        loop.announce()

    def _run_loop(self, member_id: int) -> MemberLoop:
        wakeup = self._wakeups.register(member_id)
        wakeup.set()  # its queue may not be empty
        self._loops[member_id] = MemberLoop(
            member_id, self._store, self._handoffs, self._launcher, wakeup, self._changes
        )
        return self._loops[member_id]
