"""Commands that send and show messages."""

import contextlib
import sys
from functools import partial
from typing import Any

import click

from golutra_py.cli.invocation import UNSAVED, Invocation, with_invocation
from golutra_py.client.messages import (
    all_messages,
    call_repeatedly,
    last_messages,
    send_once,
    wait_for_changes,
    wait_until_settled,
)
from golutra_py.client.timeouts import awake_timeout
from golutra_py.protocol import limits
from golutra_py.protocol.errors import EngineUnavailableError, NotFoundError, RefusedError
from golutra_py.protocol.hand_overs import Account, ContinueWith
from golutra_py.protocol.ids import ConversationId, MemberId, MessageId
from golutra_py.protocol.models import DeliveryAction, DeliveryState, Member, Message, Status
from golutra_py.protocol.phrases import Phrase, english
from golutra_py.protocol.requests import ControlDelivery, GetThread, SendMessage

_DELETED = "The message was deleted, or its conversation was, before the answer was read."
_PUBLIC_FIELDS = {
    "id",
    "author",
    "streaming",
    "steps",
    "reply_to",
    "created_at",
    "usage",
    "changes",
    "undone",
    "folded",
}


def public_message(message: Message) -> dict[str, Any]:
    deliveries = [
        {"member": one.member, "state": one.state, "reason": english(one.reason)} for one in message.deliveries
    ]
    return message.model_dump(mode="json", include=_PUBLIC_FIELDS) | {
        "text": message.text_or_notice,
        "notice": "" if message.author_kind == "system" else english(message.notice),
        "changes_notice": english(message.changes_notice),
        "deliveries": deliveries,
    }


def _delivery_lines(message: Message) -> list[str]:
    return [
        f"  {delivery.member}: {delivery.state}. {' '.join(english(delivery.reason).split())}".rstrip()
        for delivery in message.deliveries
        if delivery.state is not DeliveryState.ANSWERED
    ]


def _readable(message: Message) -> str:
    text = message.text_or_notice
    notice = [f"  {message.notice}"] if message.notice and str(message.notice) != text else []
    head = f"[{message.id}] {message.author} ({message.created_at.astimezone():%Y-%m-%d %H:%M}): {text}"
    return "\n".join([head, *notice, *_delivery_lines(message)])


def given_text(argument: str) -> str:
    """Return the argument, or for `-` what standard input has."""
    if argument != "-":
        return argument
    data = sys.stdin.buffer.read(limits.MESSAGE_BYTES + 4)
    if len(data) > limits.MESSAGE_BYTES + 3:
        raise RefusedError(Phrase.MESSAGE_TOO_LONG.code(most=limits.MESSAGE_BYTES // 1024))
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").rstrip("\n")
    except UnicodeDecodeError as error:
        raise RefusedError(f"Standard input is not UTF-8 text: {error}") from error


def _tell_of_waiting(told: dict[MemberId, str], member: Member) -> None:
    """Say on standard error when a member begins to wait for the user, or to wait for something else."""
    if member.status is not Status.NEEDS_YOU:
        told.pop(member.id, None)
        return
    reason = member.detail.sentence() if member.detail else ""
    way = "See `golutra-py approval list`." if member.question and member.question.options else ""
    line = " ".join(filter(None, (f"{member.name} needs you.", reason, way)))
    if told.get(member.id) != line:
        told[member.id] = line
        click.echo(line, err=True)


async def _awaited_thread(invocation: Invocation, message_id: MessageId, timeout: float | None) -> list[Message]:
    """Return the message and its replies once they are complete, or as they are when the time is up."""
    thread = GetThread(message_id=message_id)
    with contextlib.suppress(TimeoutError):
        async with awake_timeout(timeout):
            await wait_until_settled(invocation.client, message_id, partial(_tell_of_waiting, {}))
            if invocation.as_json:
                await wait_for_changes(invocation.client, message_id)
            return await call_repeatedly(invocation.client, thread)
    return await invocation.client.call(thread)


@click.command()
@click.argument("to")
@click.argument("text")
@click.option("--wait", is_flag=True, help="Wait for the replies.")
@click.option("--timeout", type=click.FloatRange(0), metavar="S", help="Stop waiting after this many seconds.")
@click.option("--command", is_flag=True, help="Type TEXT as one of the CLI's own commands, such as /compact.")
@click.option("--now", is_flag=True, help="Put it into the turn under way, if there is one.")
@click.option("--check", is_flag=True, help="With --wait, exit with 1 unless every delivery was answered.")
@with_invocation
async def send(
    invocation: Invocation, to: str, text: str, wait: bool, timeout: float | None, command: bool, now: bool, check: bool
) -> None:
    """Send TEXT (- reads standard input) to a member or a #channel."""
    if check and not wait:
        raise click.UsageError("--check needs --wait.")
    text = given_text(text)
    conversation = await invocation.conversation(to)
    if conversation.id == ConversationId(UNSAVED):
        conversation = (await invocation.saved_team()).conversation_named(to)
    message = await send_once(
        invocation.client, SendMessage(conversation_id=conversation.id, text=text, command=command, now=now)
    )
    await print_sent(invocation, message, wait=wait, timeout=timeout, check=check)


async def print_sent(
    invocation: Invocation, message: Message, *, wait: bool, timeout: float | None, check: bool = False
) -> None:
    """Print a message that was just sent and, with `wait`, its replies."""
    replies: list[Message] = []
    if wait:
        try:
            message, *replies = await _awaited_thread(invocation, message.id, timeout)
        except EngineUnavailableError as error:
            raise RefusedError(f"{error}\nYour message was stored as {message.id}. Do not send it again.") from error
        except NotFoundError:
            invocation.print({"message": public_message(message), "replies": []}, "")
            raise RefusedError(_DELETED) from None
    lines = _delivery_lines(message) if message.deliveries else ["Posted. It mentions no member, so nobody was asked."]
    invocation.print(
        {"message": public_message(message), "replies": [public_message(reply) for reply in replies]},
        "\n".join([*map(_readable, replies), *lines]),
    )
    if wait and not all(delivery.state.settled for delivery in message.deliveries):
        raise RefusedError(
            _DELETED if timeout is None else f"No complete answer within {timeout:g} s. The message stays on its way."
        )
    if check and {delivery.state for delivery in message.deliveries} != {DeliveryState.ANSWERED}:
        raise RefusedError("Not every delivery was answered." if message.deliveries else "No member got the message.")


@click.command()
@click.argument("to")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Print only the last N messages.")
@with_invocation
async def history(invocation: Invocation, to: str, limit: int | None) -> None:
    """Print the conversation with a member or in a #channel, oldest first."""
    await print_history(invocation, (await invocation.conversation(to)).id, limit)


async def print_history(invocation: Invocation, chat_id: ConversationId, limit: int | None) -> None:
    client = invocation.client
    if chat_id == ConversationId(UNSAVED):
        invocation.print([], "")
    else:
        messages = all_messages(client, chat_id) if limit is None else last_messages(client, chat_id, limit)
        await invocation.print_each(messages, public_message, _readable)


async def _control(invocation: Invocation, message_id: MessageId, action: DeliveryAction) -> None:
    message = (await invocation.client.call(GetThread(message_id=message_id)))[0]
    verb, needed = ("cancel", "cancel") if action == "cancel" else ("retry", "send")
    if not (chosen := [one for one in message.deliveries if needed in one.actions]):
        raise RefusedError(f"Message {message_id} has no delivery to {verb}.")
    paused = [one for one in chosen if one.paused]
    for delivery in chosen:
        if delivery not in paused[1:]:  # the first continues the whole chain
            await invocation.client.call(ControlDelivery(delivery_id=delivery.id, action=action))
    await _print_deliveries(invocation, message_id)


async def _print_deliveries(invocation: Invocation, message_id: MessageId) -> None:
    message = (await invocation.client.call(GetThread(message_id=message_id)))[0]
    invocation.print(public_message(message), "\n".join(_delivery_lines(message)))


@click.command()
@click.argument("message_id", type=int)
@click.option("--at-reset", is_flag=True, help="Have the member go on when the usage limit that it reached has reset.")
@click.option("--with", "cli", metavar="CLI", help="Have the member go on with this CLI, after a usage limit.")
@click.option("--profile", default="", help="With --with, the profile of that CLI.")
@with_invocation
async def retry(invocation: Invocation, message_id: MessageId, at_reset: bool, cli: str | None, profile: str) -> None:
    """Send a message again that was not answered, or go on after a pause, a budget, a limit or a new sign-in."""
    if (profile and not cli) or (cli and at_reset):
        raise click.UsageError("--profile needs --with, and --at-reset goes without both.")
    if cli is None:
        return await _control(invocation, message_id, "resume_at_reset" if at_reset else "send")
    account = Account(cli=await invocation.cli_name(cli), profile=profile)
    message = (await invocation.client.call(GetThread(message_id=message_id)))[0]
    if not (chosen := [one for one in message.deliveries if one.at_limit or one.state is DeliveryState.DELIVERED]):
        raise RefusedError(Phrase.NOT_AT_A_LIMIT.code())
    for one in chosen:
        delivery_id = one.id if one.at_limit else None
        await invocation.client.call(ContinueWith(member_id=one.member_id, account=account, delivery_id=delivery_id))
    return await _print_deliveries(invocation, message_id)


@click.command()
@click.argument("message_id", type=int)
@with_invocation
async def cancel(invocation: Invocation, message_id: MessageId) -> None:
    """Withdraw a message that is still queued."""
    await _control(invocation, message_id, "cancel")
