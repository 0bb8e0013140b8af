"""Has an agent write the commit message for its work, in a turn."""

import asyncio
import contextlib

from golutra_py.board.workshop import Workshop
from golutra_py.protocol.models import DeliveryState
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.members import StoredMember
from golutra_py.vcs.commits import recent_subjects
from golutra_py.work import wording
from golutra_py.work.workplace import MemberWorkplace

PATIENCE_S = 180


async def ask_for_message(workshop: Workshop, place: MemberWorkplace, refusal: str = "") -> str:
    """Return the message that the member writes; nothing if it is a shell, cannot be asked, or gives none in time."""
    store, member = workshop.store, place.member
    work = store.work.find(member.id)
    subjects = await recent_subjects(await place.own_checkout(), work.bases[-1] if work else "HEAD")
    reply = await ask(workshop, member, wording.request_for_message(subjects, refusal))
    if (message := wording.commit_message_in(reply, was_asked=True)) and work:
        store.work.update(member.id, message=message, message_tree=await workshop.examinations.present_tree(place))
    return message


async def ask(workshop: Workshop, member: StoredMember, request: str) -> str:
    """Return an agent's reply to a request of the app's, or nothing."""
    if not member.spec.is_agent or member.dnd:
        return ""
    store, asked_id = workshop.store, workshop.router.from_app(member, request)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_S):
            await workshop.until(lambda: all(one.state.settled for one in store.deliveries.of_chain(asked_id)[:1]))
    delivery = next(iter(store.deliveries.of_chain(asked_id)), None)
    if delivery and delivery.state is DeliveryState.QUEUED:
        workshop.router.withdraw(delivery, Phrase.CANCELLED.code())
    replies = store.messages.replies_to(asked_id) if delivery and delivery.state is DeliveryState.ANSWERED else []
    return replies[-1].text if replies else ""
