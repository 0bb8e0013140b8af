"""Picks who leads #general when its first message is written, so that the message reaches somebody."""

from collections.abc import Iterable

from golutra_py.gui.chat.menu import GENERAL
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.history import History
from golutra_py.protocol.records import SHELL, Conversation, Member
from golutra_py.protocol.roles import ROLES


def first_lead(conversation: Conversation, members: Iterable[Member], history: History) -> Member | None:
    """Return the agent whose role is Lead, or else the only agent.

    Once a message there has reached a member, having no lead is the user's choice.
    """
    if conversation.name != GENERAL or conversation.lead_id or not history.loaded:
        return None
    if any(message.deliveries or message.author_kind == "member" for message in history.messages):
        return None
    agents = [member for member in members if member.cli != SHELL]
    prompts = ROLES["lead"], translate("Role", ROLES["lead"])
    leads = [agent for agent in agents if agent.spec.role.startswith(prompts)]
    return next(iter(leads), agents[0] if len(agents) == 1 else None)
