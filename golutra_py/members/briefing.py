"""Puts together what is typed for a delivery: the message, then what the member has missed."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from golutra_py.agents import catalog
from golutra_py.members import prompts
from golutra_py.members.accounts import account_of
from golutra_py.members.change_notes import listed, rewrite_notes
from golutra_py.members.earlier_turns import handed_turns
from golutra_py.protocol import limits
from golutra_py.protocol.ids import ConversationId, MemberId, MessageId
from golutra_py.protocol.mentions import handed_to, said_in, without_leading_mentions
from golutra_py.protocol.models import APP_NAME, Conversation, MemberSpec, Message
from golutra_py.protocol.phrases import english
from golutra_py.storage.deliveries import AT_ONCE, StoredDelivery
from golutra_py.storage.members import StoredMember
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.skills import SkillFolder
from golutra_py.storage.store import Store

UNSEEN_MESSAGES = 20
UNSEEN_CHARS = 64_000  # of the messages that are told whole, together
OPENING_CHARS = 1500  # of one that is not


@dataclass(frozen=True)
class Told:
    """What a member knows once a prompt has arrived."""

    introduction: str
    roster: str
    conversation_id: ConversationId
    seen_up_to: float
    last_rewrite_id: int  # of what the user has undone or reverted


@dataclass(frozen=True)
class Prompt:
    """What is typed for a delivery."""

    text: str
    is_command: bool = False  # one of the CLI's own, typed as it is
    told: Told | None = None


class Briefing:
    """Words the prompts of one member, and remembers what it has been told."""

    def __init__(self, member_id: MemberId, store: Store, settings: SettingsFile, skills: SkillFolder) -> None:
        self._member_id = member_id
        self._store = store
        self._settings = settings
        self._skills = skills

    def introduction(self) -> str:
        spec = self._store.members.get(self._member_id).spec
        return prompts.introduction(spec, self._settings.last_good().language) + self._skills_note(spec)

    def _skills_note(self, spec: MemberSpec) -> str:
        """Return what the member is told of the skills that its CLI may not tell its model of."""
        folder, adapter = self._skills, catalog.adapter_for_stored(spec.cli, spec.definition)
        if adapter.takes_lines:
            return prompts.skills_in_brief(folder.path) if folder.skills else ""
        return prompts.skills(folder.path, folder.loading, are_loaded=adapter.loads_skills)

    def start_afresh(self, *, introduced: bool) -> None:
        """Note that the member has a new conversation, which knows of no teammate and perhaps not who it is."""
        self._store.members.update(self._member_id, introduced=self.introduction() if introduced else "", known_team="")

    def prompt(self, delivery: StoredDelivery, further_notes: Sequence[str] = ()) -> Prompt:
        member, message = self._store.members.get(self._member_id), self._store.messages.get(delivery.message_id)
        conversation = self._store.conversations.get(message.conversation_id)
        team = self._store.members.of_workspace(member.workspace_id)
        if self._store.messages.is_command(message.id):
            return Prompt(message.text, is_command=True)
        if not member.spec.is_agent:
            return Prompt(without_leading_mentions(message.text, (one.name for one in team)))

        roster = prompts.roster([one.spec for one in team if one.id != member.id and one.spec.is_agent])
        rewrites = self._store.rewrites.untold(member.id)
        told = Told(self.introduction(), roster, conversation.id, time.time(), rewrites[-1].id if rewrites else 0)
        notes = [told.introduction] if told.introduction != member.introduced else []
        notes += [prompts.roster_change(roster)] if roster != member.known_team else []
        notes += [*self._unseen(conversation, member.spec, team), *rewrite_notes(rewrites), *further_notes]
        notes += self._earlier_turns(member)
        body = self._answers(delivery, conversation) if delivery.returns else [self._framed(message, conversation)]
        if delivery.resume_at:
            body = self._going_on(member, delivery, body)
        # The message comes first, since a CLI's own lists of prompts show how each begins.
        return Prompt("\n\n".join([*body, *(prompts.frame(APP_NAME, note) for note in notes)]), told=told)

    def _going_on(self, member: StoredMember, delivery: StoredDelivery, request: list[str]) -> list[str]:
        """Tell the member to go on. The request is repeated unless it is the last one of its present conversation."""
        go_on = prompts.AFTER_A_SIGN_IN if delivery.resume_at == AT_ONCE else prompts.AFTER_A_LIMIT
        if member.hand_over or (delivery.tried and delivery.tried[-1] != account_of(member.spec)):
            go_on = prompts.AFTER_A_HAND_OVER
        last = self._store.turns.last_of(self._member_id)
        is_last = member.session_id and last and last.delivery_id == delivery.id
        return [*([] if is_last else request), prompts.frame(APP_NAME, go_on)]

    def _earlier_turns(self, member: StoredMember) -> list[str]:
        if not (hand_over := member.hand_over):
            return []
        handed, former = handed_turns(self._store, member, hand_over.gives_up_to), hand_over.former_folder
        moved = [prompts.other_folder(former, member.folder, listed(hand_over.changed))] if former else []
        return [prompts.earlier_turns(handed.text, handed.count - handed.given, moved)] if handed.given else []

    def mark_told(self, prompt: Prompt) -> None:
        """Note that the prompt has arrived, so that its context is not told again."""
        if told := prompt.told:
            self._store.members.update(self._member_id, introduced=told.introduction, known_team=told.roster)
            self.end_hand_over()
            self._store.seen.mark(self._member_id, told.conversation_id, told.seen_up_to)
            self._store.rewrites.mark_told(self._member_id, told.last_rewrite_id)

    def end_hand_over(self) -> None:
        """Note that the new conversation has the earlier turns. If a further hand-over is due, that one stays."""
        member = self._store.members.get(self._member_id)
        if member.hand_over:
            further = member.hand_over.model_copy(update={"gives_up_to": 0}) if member.is_leaving else None
            self._store.members.update(self._member_id, hand_over=further)

    def _unseen(self, conversation: Conversation, spec: MemberSpec, team: list[StoredMember]) -> list[str]:
        if conversation.member_id:
            return []
        since = self._store.seen.up_to(self._member_id, conversation.id)
        unseen = self._store.messages.unseen(self._member_id, conversation.id, since, UNSEEN_MESSAGES)
        shells = {one.id for one in team if not one.spec.is_agent}
        room = 0 if catalog.adapter_for_stored(spec.cli, spec.definition).takes_lines else UNSEEN_CHARS
        whole = _fitting([one for one in unseen if one.member_id not in shells], room)  # a shell's output is no plan
        quotes = [
            prompts.quoted(f"{one.author}: {one.text if one.id in whole else _shortened(one.text, OPENING_CHARS)}")
            for one in unseen
        ]
        return ["\n".join([f"Said in {conversation.name} meanwhile, for context only:", *quotes])] if quotes else []

    def _answers(self, delivery: StoredDelivery, conversation: Conversation) -> list[str]:
        parts = []
        for ask in filter(None, map(self._store.deliveries.find, delivery.returns)):
            if answer := self._store.messages.find(ask.answer_id):
                parts.append(self._framed(answer, conversation))
                if answer.notice and answer.text:
                    parts.append(prompts.frame(APP_NAME, f"About {ask.member}'s answer: {answer.notice}"))
            else:
                parts.append(prompts.frame(APP_NAME, f"{ask.member} gave no answer. {english(ask.failure)}"))
        return parts or [prompts.frame(APP_NAME, "The answers that you waited for were deleted.")]

    def _framed(self, message: Message, conversation: Conversation) -> str:
        place = "" if conversation.member_id else f" in {conversation.name}"
        # A remark between two tool calls may hold the line that handed the work over.
        name = self._store.members.get(self._member_id).name
        handed_over = [words for words in said_in(message)[:-1] if handed_to(words, [name])]
        text = "\n\n".join([*handed_over, message.text_or_notice])
        if message.author_kind != "user":
            # An agent must not be able to pass a line off as the user's or the app's.
            senders = f"{re.escape(self._settings.user_name())}|{APP_NAME}"
            text = re.sub(
                rf"(?im)^(?=[ \t]*\[(?:{senders})\b[^\]\n]*\]:)", "> ", _shortened(text, limits.MESSAGE_BYTES // 4)
            )
        return prompts.frame(message.author + place, text)


def _fitting(messages: list[Message], room: int) -> set[MessageId]:
    """Return those that fit whole. The shortest go first, so that a pasted log does not crowd out a plan."""
    by_length = sorted(messages, key=lambda one: len(one.text))
    totals = accumulate(len(one.text) for one in by_length)
    return {one.id for one, total in zip(by_length, totals, strict=True) if total <= room}


def _shortened(text: str, chars: int) -> str:
    return text if len(text) <= chars else f"{text[:chars]} [… {len(text) - chars} more characters are in the chat]"
