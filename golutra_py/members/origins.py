"""Where a new member's conversation comes from, if it is not new: a teammate's reply, or a CLI's own archive."""

import asyncio
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice

from golutra_py.agents import catalog
from golutra_py.agents.archive import UnreadableError
from golutra_py.members import earlier_turns, prompts
from golutra_py.members.accounts import adapter_of, can_resume, spec_like, title_of
from golutra_py.members.hand_overs import notes_on_rights
from golutra_py.members.loop import Parts
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.hand_overs import Account, Fork, ListResumable, Resumable
from golutra_py.protocol.ids import ConversationId, WorkspaceId
from golutra_py.protocol.models import Conversation, MemberSpec
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.members import HandOver, StoredMember
from golutra_py.storage.past_turns import MOST_TURNS, PastTurn, Said
from golutra_py.storage.turns import Turn
from golutra_py.work.changes.moments import FilesOfAMoment, files_after
from golutra_py.work.workplace import ClientEnv


@dataclass(frozen=True)
class Origin:
    """What a new member begins with."""

    turns: list[PastTurn]
    hand_over: HandOver
    notes: list[Code] = field(default_factory=list)
    files: FilesOfAMoment | None = None


class Origins:
    """Gathers the origin of a fork or an import, and stores it with the new member. The source is only read."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._store = parts.store

    async def of_fork(self, request: Fork) -> tuple[WorkspaceId, MemberSpec, Origin]:
        turn, source = self._finished_turn(request)
        await self._parts.changes.folder(source).wait_for_changes()
        turn, source = self._finished_turn(request)
        spec = self._parts.launcher.without_conversation(source.spec)
        spec = spec.model_copy(update={"name": request.name, "worktree": True, "avatar": ""})
        moved = spec
        if request.account:
            like = spec_like(self._store, spec, request.account)
            moved = self._parts.hand_overs.on_account(source.model_copy(update={"spec": spec}), like)
        turns, left_out = self._turns_up_to(source, turn)
        changed = self._store.turns.paths_changed_up_to(turn)
        files = await files_after(self._parts.changes, source, turn, self._store.work.find(source.id), changed)
        notes = [*left_out, *notes_on_rights(spec, moved)]
        notes += [Phrase.FILES_OUTSIDE.code()] if files.is_of_a_subfolder else []
        notes += [] if files.is_exact else [Phrase.FILES_AS_NOW.code(name=request.name)]
        notes += [Phrase.FILES_NOT_KEPT.code("\n".join(files.not_kept), name=request.name)] if files.not_kept else []
        hand_over = HandOver(former_folder=source.folder, changed=sorted(changed)[:100])
        return source.workspace_id, moved, Origin(turns, hand_over, notes, files)

    def _finished_turn(self, request: Fork) -> tuple[Turn, StoredMember]:
        turn = self._store.turns.with_reply(self._store.messages.get(request.message_id).id)
        source = self._store.members.find(turn.member_id) if turn else None
        if not (turn and turn.outcome and source and source.spec.is_agent):
            raise RefusedError(Phrase.NOT_A_REPLY.code())
        if self._store.tasks.has_strangers_code(source.task_id):  # the fork would get the files of `.worktreeinclude`
            raise RefusedError(Phrase.STRANGERS_FORK.code(name=source.name))
        return turn, source

    def _turns_up_to(self, source: StoredMember, last: Turn) -> tuple[list[PastTurn], list[Code]]:
        store, after = self._store, last.remembers_after
        latest = islice(earlier_turns.newest_first(store, source, up_to=last.id, after=after), MOST_TURNS - 1)
        chosen = {turn.id: turn for turn in (*latest, store.turns.first_remembered(source.id, after, None)) if turn}
        turns = [earlier_turns.as_past(store, chosen[one]) for one in sorted(chosen) if one <= last.id]
        return turns, _left_out(store.turns.count_remembered(source.id, after, last.id) - len(turns))

    async def resumable(self, request: ListResumable) -> list[Resumable]:
        """List the CLIs' conversations in the workspace's folder, but not those that its members have now."""
        user = await self._parts.workplaces.of_user(request.workspace_id, request.env)
        in_use = {one.session_id for one in self._store.members.of_workspace(request.workspace_id)}
        author = self._parts.launcher.settings.user_name()

        def read() -> list[Resumable]:
            found = [
                Resumable(
                    id=one.id,
                    cli=name,
                    title=prompts.unframed(author, one.title),
                    updated_at=datetime.fromtimestamp(one.updated_at, UTC),
                )
                for name, adapter in catalog.BUILT_IN.items()
                if request.cli in ("", name)
                for one in adapter.archive(user.env, user.folder).recent(request.limit + len(in_use))
                if one.id not in in_use
            ]
            return sorted(found, key=lambda one: one.updated_at, reverse=True)[: request.limit]

        return await asyncio.to_thread(read)

    async def of_import(
        self, workspace_id: WorkspaceId, spec: MemberSpec, conversation_id: str, client: ClientEnv
    ) -> Origin:
        user = await self._parts.workplaces.of_user(workspace_id, client)
        if not spec.is_agent:
            raise RefusedError(Phrase.SHELL_TAKES_NO_REQUEST.code(name=spec.name))
        try:
            archived = await asyncio.to_thread(adapter_of(spec).archive(user.env, user.folder).read, conversation_id)
        except UnreadableError as error:
            raise RefusedError(Phrase.UNREADABLE_CONVERSATION.code(str(error), cli=title_of(spec))) from error
        author = self._parts.launcher.settings.user_name()
        turns = [
            PastTurn(
                [Said(author, "user", prompts.unframed(author, one.request))],
                one.reply.text,
                one.reply.steps,
                one.at,
                one.reply.text_at,
            )
            for one in (*archived[:1], *archived[1:][1 - MOST_TURNS :])
        ]
        # In a worktree, the CLI's own fork would go on with the paths of the user's folder.
        forks = adapter_of(spec).forks and not spec.worktree and can_resume(self._store, Account(cli=spec.cli), spec)
        hand_over = HandOver(fork_of=conversation_id if forks else None, former_folder=user.folder * spec.worktree)
        return Origin(turns, hand_over, _left_out(len(archived) - len(turns)))

    def store(self, origin: Origin, member: StoredMember, chat_id: ConversationId) -> Conversation:
        """Give a new member its past, in the transaction that adds it, and return its chat."""
        self._store.past_turns.add(member, chat_id, origin.turns)
        last = self._store.turns.last_of(member.id)
        gives_up_to = last.id if last and not origin.hand_over.fork_of else 0
        self._store.members.update(
            member.id, hand_over=origin.hand_over.model_copy(update={"gives_up_to": gives_up_to})
        )
        return self._store.conversations.get(chat_id)


def _left_out(count: int) -> list[Code]:
    return [Phrase.FIRST_TURNS_LEFT_OUT.code(count=count)] if count else []
