"""What became of a message, shown beneath it unless it was simply answered."""

from functools import partial

from golutra_py.gui.language.wording import sentence_and_detail, translate
from golutra_py.gui.transcript.canvas import Canvas, Control
from golutra_py.gui.transcript.item import Host, Item
from golutra_py.gui.transcript.text import CAPTION, DETAIL, SMALL, Span
from golutra_py.protocol.models import Delivery, DeliveryAction, DeliveryState
from golutra_py.protocol.phrases import Phrase, phrase_of
from golutra_py.protocol.requests import ControlDelivery

# By the title of the state, or by the notice on the reply.
_SAID_ELSEWHERE = (
    Phrase.CANCELLED,
    Phrase.INTERRUPTED,
    Phrase.API_ERROR,
    Phrase.REFUSED,
    Phrase.USAGE_LIMIT,
    Phrase.USAGE_LIMIT_UNTIL,
)
_UNEVENTFUL = {DeliveryState.SENDING: "clock", DeliveryState.DELIVERED: "check"}


def write_deliveries(canvas: Canvas, item: Item, host: Host) -> None:
    deliveries = item.message.deliveries
    if not deliveries and item.in_channel and item.message.author_kind == "user":
        _write_line(canvas, "info", translate("Delivery", "No member got this. Mention one with @name."))
    named = item.in_channel or item.message.author_kind != "user"
    for state, icon in _UNEVENTFUL.items():
        if names := [delivery.member for delivery in deliveries if delivery.state is state and not _is_told(delivery)]:
            _write_line(canvas, icon, _state_label(state, ", ".join(names) if named else ""))
    for delivery in deliveries:
        if phrase_of(delivery.reason) is Phrase.IN_BACKGROUND:
            words = translate("Delivery", "{name} is still working on it in the background")
            _write_line(canvas, "clock", words.format(name=delivery.member))
        elif _is_told(delivery):
            words = translate("Delivery", "{name} answers this together with another message")
            _write_line(canvas, "check", words.format(name=delivery.member))
        elif delivery.state not in (*_UNEVENTFUL, DeliveryState.ANSWERED):
            _write_pending(canvas, delivery, [] if item.is_folded else _controls(delivery, host), named)


def _is_told(delivery: Delivery) -> bool:
    """Say whether a sentence of its own takes the place of the delivery's state."""
    return phrase_of(delivery.reason) in (Phrase.JOINED, Phrase.IN_BACKGROUND)


def _write_line(canvas: Canvas, icon: str, text: str) -> None:
    canvas.icon(icon, "text_muted", canvas.left)
    canvas.caption(canvas.left + 18, text, CAPTION)
    canvas.y += CAPTION.line_height


def _write_pending(canvas: Canvas, delivery: Delivery, controls: list[Control], named: bool) -> None:
    phrase = phrase_of(delivery.reason)
    name = delivery.member if named else ""
    title, icon, color = _state_label(delivery.state, name), "clock", "text_muted"
    if delivery.needs_you or delivery.over_budget:
        held = translate("Delivery", "Not sent to {name} yet") if name else translate("Delivery", "Not sent yet")
        title, icon, color = held.format(name=name), "alert", "warning"
    elif delivery.paused:
        title, icon, color = _state_label(DeliveryState.SKIPPED, name), "alert", "warning"
    elif phrase is Phrase.PASTED:
        title, icon = _state_label(DeliveryState.SKIPPED, name), "terminal"
    elif delivery.state in (DeliveryState.FAILED, DeliveryState.UNCERTAIN):
        icon, color = "alert", "danger" if delivery.state is DeliveryState.FAILED else "warning"
    elif delivery.state.settled:
        icon = "mute"
    reason, detail = ("", "") if phrase in _SAID_ELSEWHERE else sentence_and_detail(delivery.reason)
    canvas.y += 2
    canvas.icon(icon, color, canvas.left)
    with canvas.inset(20):
        canvas.write((Span(title, bold=True, color=color), Span(f"  {reason}")), SMALL)
        if detail:
            canvas.write(detail, DETAIL)
        if controls:
            canvas.y += 4
            canvas.buttons(controls)
    canvas.y += 4


def _controls(delivery: Delivery, host: Host) -> list[Control]:
    def run(action: DeliveryAction) -> None:
        host.request(ControlDelivery(delivery_id=delivery.id, action=action))
        if action == "paste":
            host.open_terminal(delivery.member_id)

    terminal = Control(translate("Delivery", "Open terminal"), lambda: host.open_terminal(delivery.member_id))
    if phrase_of(delivery.reason) is Phrase.PASTED:  # it is sent from there
        return [terminal]
    controls = [Control(_action_label(delivery, action), partial(run, action)) for action in delivery.actions]
    controls[1:1] = filter(None, (offer(delivery) for offer in host.delivery_actions))  # beside the way to go on
    if delivery.needs_you and not delivery.over_budget:
        return [terminal, *controls]
    has_failed = delivery.state in (DeliveryState.FAILED, DeliveryState.UNCERTAIN)
    return [*controls, terminal] if has_failed and "resume_at_reset" not in delivery.actions else controls


def _action_label(delivery: Delivery, action: DeliveryAction) -> str:
    match action, delivery.state:
        case "send", _ if delivery.over_budget:
            return translate("Delivery", "Allow as much again")
        case "send", _ if delivery.paused:
            return translate("Delivery", "Continue")
        case "send", DeliveryState.CANCELLED:
            return translate("Delivery", "Send again")
        case ("send", DeliveryState.SKIPPED) | ("send_now", _):
            return translate("Delivery", "Send now")
    return {
        "send": translate("Delivery", "Retry"),
        "resume_at_reset": translate("Delivery", "Continue when it resets"),
        "paste": translate("Delivery", "Paste there"),
        "cancel": translate("Delivery", "Cancel"),
    }[action]


def _state_label(state: DeliveryState, name: str) -> str:
    """Return the state in words, with the recipients if `name` has them."""
    alone, named = {
        DeliveryState.QUEUED: (translate("Delivery", "Queued"), translate("Delivery", "Queued for {name}")),
        DeliveryState.SENDING: (translate("Delivery", "Sending"), translate("Delivery", "Sending to {name}")),
        DeliveryState.DELIVERED: (translate("Delivery", "Delivered"), translate("Delivery", "Delivered to {name}")),
        DeliveryState.SKIPPED: (translate("Delivery", "Not sent"), translate("Delivery", "Not sent to {name}")),
        DeliveryState.CANCELLED: (
            translate("Delivery", "Cancelled"),
            translate("Delivery", "Cancelled before {name} answered"),
        ),
        DeliveryState.FAILED: (translate("Delivery", "No answer"), translate("Delivery", "No answer from {name}")),
        DeliveryState.UNCERTAIN: (
            translate("Delivery", "May not have arrived"),
            translate("Delivery", "May not have reached {name}"),
        ),
    }[state]
    return named.format(name=name) if name else alone
