"""Short words for what the tests of hand-overs ask of the `office`."""

from golutra_py.agents.observations import Outcome
from golutra_py.agents.reports import ResumeIdChanged
from golutra_py.protocol import hand_overs, requests


async def talk(office, *texts, to="ada", session="first"):
    """Send these messages one after the other. The member's conversation can then be resumed."""
    sent = [await office.send(to, text) for text in texts]
    office.runner(to).report(ResumeIdChanged(session))
    await office.rest()
    return sent


def echo(prompt):
    return "re " + prompt.partition("\n")[0].partition(": ")[2]


async def resend(office, message, text, **options):
    sent = await office.call(hand_overs.Resend(message_id=message.id, text=text, **options))
    await office.rest()
    return sent


async def bring_back(office, to="ada", which=-1, **options):
    line = [one for one in office.history(to) if one.folded][which]
    await office.call(hand_overs.BringBack(message_id=line.id, **options))
    await office.rest()


async def change(office, name="ada", /, **fields):
    member = office.member(name)
    await office.call(requests.UpdateMember(member_id=member.id, spec=member.spec.model_copy(update=fields)))
    await office.rest()


async def reach_limit(office, name="ada", **how):
    office.runner(name).finish(outcome=Outcome.LIMIT, **how)
    await office.rest()


def words(office, to="ada"):
    return [one.text for one in office.history(to) if one.author_kind != "system"]


def lines(office, to="ada"):
    return [str(one.notice) for one in office.history(to) if one.notice and one.author_kind == "system"]
