"""Who gets through the phone page's door."""

import asyncio
import re
import socket
import time

import pytest

from golutra_py.phone import guard, keys
from golutra_py.phone.app import create_page
from golutra_py.protocol.errors import ForbiddenError, NotFoundError, RefusedError
from golutra_py.protocol.events import PhoneChanged
from golutra_py.protocol.phone import GetPhoneDoor, PairPhone, RevokeDevice
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tcp import is_free
from golutra_py.server.phone_rights import DeviceDesk
from tests.phone.device import Device, ask, new_device

PUBLIC = ("/static/page.css", "/pair")


def every_route(office):
    """Return each method and path of the route table."""
    routes = create_page(DeviceDesk(office.engine), office.engine.phone.keys).routes
    paths = [re.sub(r"\{.*?\}", "1", route.path.replace("{name}", "page.css")) for route in routes]
    return [(method, path) for route, path in zip(routes, paths, strict=True) for method in route.methods]


async def statuses(office, client, headers=None, token="", public=False):
    found = set()
    for method, path in every_route(office):
        if public or path not in PUBLIC:
            form = {"token": token, "text": "hello"} if method == "POST" else None
            sent = {"Origin": client.origin} | (headers or {})
            response = await client.request(method, path, data=form, headers=sent)
            assert response.headers["cache-control"] == "no-store"
            assert "frame-ancestors 'none'" in response.headers["content-security-policy"]
            assert "ada" not in response.text
            found.add(response.status_code)
    return found


async def test_every_route_needs_a_session(office, device):
    await office.add("ada")
    token = office.runner("ada").launches[0].env["GOLUTRA_MEMBER_TOKEN"]
    (cookie,) = device.cookies
    stored_hash = office.store.devices.all()[0].session_hash
    async with Device(device.link) as stranger:
        for headers in (
            {},
            {"Authorization": f"Bearer {token}"},
            {"Cookie": f"{cookie}={token}"},
            {"Cookie": f"{cookie}={stored_hash}"},
            {"Tailscale-User-Login": "ann", "X-Forwarded-User": "ann", "X-Forwarded-For": "127.0.0.1"},
        ):
            assert await statuses(office, stranger, headers, device.token) == {401}
    assert office.count("messages") == 0


async def test_every_route_refuses_a_revoked_session(office, device):
    await office.call(PairPhone())  # which keeps the door open
    await office.call(RevokeDevice(name="Phone"))
    assert await statuses(office, device, token=device.token) == {401}
    with pytest.raises(NotFoundError):
        await office.call(RevokeDevice(name="phone"))


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "http://desk.example"},
        {"Origin": "https://desk.example:8443", "Host": "desk.example"},
        {"Host": "evil.example"},
        {"Host": "evil.example", "Origin": "http://evil.example", "X-Forwarded-Host": "desk.example"},
    ],
)
async def test_every_route_refuses_a_foreign_origin_or_host(office, device, headers):
    await office.call(PairPhone(public_url="https://desk.example"))
    assert await statuses(office, device, headers, device.token, public=True) == {403}


async def test_every_form_needs_an_origin_and_its_sessions_token(office, device):
    async with await new_device(office) as other:
        await other.pair()
        for path in [path for method, path in every_route(office) if method == "POST"]:
            assert (await device.post(path, data={"token": device.token})).status_code == 403
            if path not in PUBLIC:
                for token in ("", "é", device.token):
                    assert (await other.submit(path, token=token)).status_code == 403


async def test_the_door_is_open_only_with_a_link_or_a_device(office, monkeypatch):
    monkeypatch.setattr("golutra_py.server.phone_door.LOOK_EVERY_S", 0.01)
    door = await office.call(GetPhoneDoor())
    assert (door.is_open, door.port, office.engine.is_active) == (False, None, False)
    async with await new_device(office) as device:
        port = (await office.call(GetPhoneDoor())).port
        assert office.engine.is_active and office.engine.phone.link_to(None) is None
        await device.pair()
    assert office.engine.is_active and office.engine.phone.link_to("card-1") == f"{device.origin}/needs/card-1"
    await office.call(RevokeDevice(name="phone"))
    assert is_free(port) and not office.engine.is_active and PhoneChanged in map(type, office.events)

    monkeypatch.setattr(keys, "LINK_S", 0.05)
    assert f":{port}/" in (await office.call(PairPhone())).url
    await office.until(lambda: not office.engine.phone.describe().is_open)
    assert is_free(port)


async def test_port_and_session_outlast_the_engine_and_a_taken_port_is_awaited(office, device, monkeypatch):
    monkeypatch.setattr("golutra_py.server.phone_door.LOOK_EVERY_S", 0.01)
    port = (await office.call(GetPhoneDoor())).port
    await office.close()
    with socket.create_server(("127.0.0.1", port)):
        office.open()
        trouble = await office.until(lambda: office.engine.phone.describe().trouble)
        assert trouble == Phrase.PHONE_PORT_TAKEN.code(port=port)
        with pytest.raises(RefusedError, match=str(port)):
            await office.call(PairPhone())
    await office.until(lambda: office.engine.phone.describe().is_open)
    assert "Nobody is waiting" in await device.read("/")


async def test_a_link_works_once_and_a_preview_does_not_spend_it(office):
    async with await new_device(office) as replaced, await new_device(office) as device:
        assert (await replaced.submit("/pair", link=replaced.link)).status_code == 403
        assert not (await device.get(device.link)).cookies
        await device.pair()
        assert (await replaced.submit("/pair", link=device.link)).status_code == 403
        (session,) = device.cookies.values()
    stored = b"".join(file.read_bytes() for file in office.store.database.path.parent.glob("chat.sqlite3*"))
    assert session.encode() not in stored and device.link.partition("#")[2].encode() not in stored


async def test_a_link_lapses_after_five_minutes(office, device, monkeypatch):
    pairing = await office.call(PairPhone())
    assert pairing.expires_at.timestamp() - time.time() == pytest.approx(300, abs=30)
    monkeypatch.setattr(time, "time", lambda: pairing.expires_at.timestamp() + 1)
    assert (await device.submit("/pair", link=pairing.url)).status_code == 403


async def test_guesses_hold_up_pairing_but_no_paired_device(office, device):
    async with await new_device(office) as stranger:
        answers = [(await stranger.submit("/pair", link=f"guess{at}")).status_code for at in range(keys.GUESSES + 1)]
        assert answers == [403] * keys.GUESSES + [429]
        assert (await stranger.submit("/pair", link=stranger.link)).status_code == 429
    assert "Nobody is waiting" in await device.read("/")
    async with await new_device(office) as second:
        await second.pair(" --Phone\x1b ")
    assert [one.name for one in (await office.call(GetPhoneDoor())).devices] == ["phone", "Phone-2"]


@pytest.mark.parametrize("host", ["desk.example:8443", "desk.example", None])
async def test_behind_https_the_cookie_is_secure_whatever_host_the_proxy_sends(office, host):
    pairing = await office.call(PairPhone(public_url="https://Desk.example:8443/"))
    assert pairing.url.startswith("https://desk.example:8443/pair#")
    async with Device(pairing.local_url) as device:
        headers = {"Origin": "https://desk.example:8443"} | ({"Host": host} if host else {})
        cookie = (await device.submit("/pair", headers, link=pairing.url)).headers["set-cookie"]
    assert cookie.startswith("__Host-") and {"HttpOnly", "SameSite=Lax", "Secure"} <= set(cookie.split("; "))
    assert office.engine.phone.link_to(None) == "https://desk.example:8443/"
    assert (await office.call(PairPhone())).url.startswith("https://desk.example:8443/")
    assert (await office.call(PairPhone(public_url=""))).url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize(
    "url", ["http://desk", "desk", "https://desk/phone", "https://ann@desk", "https://desk:99999", "https://desk?a"]
)
async def test_a_public_address_is_https_and_a_host(office, url):
    with pytest.raises(RefusedError, match="must be https"):
        await office.call(PairPhone(public_url=url))
    assert not office.engine.is_active


async def test_a_member_cannot_pair_list_or_revoke(office, device):
    await office.add("ada")
    for request in (PairPhone(), GetPhoneDoor(), RevokeDevice(name="phone")):
        with pytest.raises(ForbiddenError):
            await office.call(request, by="ada")


async def test_a_stream_tells_of_changes_and_ends_with_its_session(office, device):
    await office.add("ada")
    await office.call(PairPhone())
    async with asyncio.timeout(10), device.stream("GET", "/live") as stream:
        signs = stream.aiter_text()
        assert "changed" in await anext(signs)
        await ask(office, "ada", "rm -r build")
        assert "changed" in await anext(signs)
        await office.call(RevokeDevice(name="phone"))
        assert len([sign async for sign in signs]) <= 1
    assert (await device.get("/live")).status_code == 401


async def test_bodies_are_bounded_and_nonsense_is_refused(office, device, caplog):
    path = f"/chats/{office.conversation('#general').id}/send"
    assert (await device.submit("/pair", link="x" * guard.PAIRING_FORM_BYTES)).status_code == 413
    assert (await device.submit(path, text="x" * guard.FORM_BYTES)).status_code == 413
    assert (await device.submit(path, text=" ")).status_code == 400
    assert (await device.submit("/members/1/answer", choice="one")).status_code == 422
    for page, status in {
        "/chats/9": 404,
        f"/tasks/{10**30}": 404,
        "/static/zh_CN.toml": 404,
        "/v1/events": 404,
    }.items():
        assert (await device.get(page)).status_code == status
    assert not caplog.records
