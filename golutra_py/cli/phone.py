"""Commands that pair a phone, and list and revoke devices."""

import sys

import click

from golutra_py.cli.invocation import Invocation, shared_options, with_invocation
from golutra_py.protocol.phone import GetPhoneDoor, PairPhone, RevokeDevice

_WITHOUT_PROXY = """\
The page listens on 127.0.0.1:{port} of the engine's machine, which a phone cannot reach. Put TLS before it there:

  tailscale serve --bg {port}

or point a tunnel or a reverse proxy at http://127.0.0.1:{port}. Then run `golutra-py phone pair --url https://HOST`."""
_WITH_PROXY = "{url} must lead to http://127.0.0.1:{port} on the engine's machine, as by `tailscale serve --bg {port}`."


@click.group()
@shared_options
def phone() -> None:
    """Answer from a phone: pair one, and list or revoke devices."""


@phone.command()
@click.option("--url", metavar="PUBLIC_URL", help="The https address of your proxy. It is kept; an empty one drops it.")
@with_invocation
async def pair(invocation: Invocation, url: str | None) -> None:
    """Make a link that pairs one device. It works once, for five minutes."""
    pairing = await invocation.client.call(PairPhone(public_url=url))
    door = await invocation.client.call(GetPhoneDoor())
    if sys.stdout.isatty() and not invocation.as_json:
        import segno  # the other commands start sooner without it

        segno.make_qr(pairing.url).terminal(compact=True, border=2)
    lines = [
        pairing.url,
        f"It works once, until {pairing.expires_at.astimezone():%H:%M}. Whoever opens it can direct your agents.",
        "",
        (_WITH_PROXY if door.public_url else _WITHOUT_PROXY).format(port=door.port, url=door.public_url),
    ]
    invocation.print(pairing.model_dump(mode="json"), "\n".join(lines))


@phone.command("list")
@with_invocation
async def list_devices(invocation: Invocation) -> None:
    """List the paired devices."""
    door = await invocation.client.call(GetPhoneDoor())
    lines = [
        f"{one.name}  paired {one.paired_at.astimezone():%Y-%m-%d}, seen {one.seen_at.astimezone():%Y-%m-%d %H:%M}"
        for one in door.devices
    ]
    devices = [one.model_dump(mode="json") for one in door.devices]
    invocation.print(devices, "\n".join(lines) or "No device is paired. See `golutra-py phone pair`.")
    if door.trouble:
        invocation.note(str(door.trouble))


@phone.command()
@click.argument("name")
@with_invocation
async def revoke(invocation: Invocation, name: str) -> None:
    """End a device's session at once."""
    await invocation.client.call(RevokeDevice(name=name))
    invocation.print({"revoked": name}, "")
