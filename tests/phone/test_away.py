"""A whole absence on a real engine, with no window: real Chromium, nginx with TLS, a real CLI and an alert service."""

import asyncio
import contextlib
import re
import sys
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from golutra_py.protocol import tasks
from golutra_py.protocol.alerts import AddAlertService
from golutra_py.protocol.phone import GetPhoneDoor
from golutra_py.server.app import routes
from tests.attention.receiver import Receiver
from tests.board.real_project import make_repository
from tests.phone.device import Device
from tests.rig.browser import pair, phone_browser, press
from tests.rig.proxy import Proxy
from tests.rig.systems import IS_WINDOWS
from tests.sandbox.workshop import Workshop

pytestmark = pytest.mark.skipif(IS_WINDOWS, reason="It needs nginx and a POSIX shell.")


async def test_an_alert_leads_to_the_card_a_reply_streams_and_a_task_is_accepted(world, tmp_path):
    project = make_repository(world, check="test -e greeting")
    with Receiver() as receiver, Proxy(tmp_path / "proxy") as proxy:
        world.call(AddAlertService(url=receiver.url))
        world.add("ada", "claude", approval="ask")
        world.send("ada", world.script({"shell": "touch ran && echo once >> ran"}, "It has run."))
        world.until_status("ada", "needs_you")

        # Pairing and a streamed reply fill the half minute after which the alert is due.
        pairing = world.json("phone", "pair", "--url", proxy.url)
        proxy.lead_to(urlsplit(pairing["local_url"]).port)
        world.add("bob", "claude", approval="never", worktree=True, sandbox=False)
        async with phone_browser(tmp_path / "browser") as page:
            await pair(page, pairing["url"])
            (cookie,) = await page.context.cookies()
            assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Lax")
            await page.goto(f"{proxy.url}/chats/{world.conversation('bob').id}")
            lines = "".join(f"Line {number} of the story.\n\n" for number in range(200))
            await page.get_by_role("textbox").fill(world.script({"text": lines, "chunk": 24, "delay": 0.5}))
            await press(page, "Send")
            await expect(page.locator(".message", has_text="is working")).to_contain_text("Line 2 of")
            await expect(page.locator(".message", has_text="is working")).to_contain_text("Line 5 of")
            await press(page, "Stop")
            await expect(page.locator(".message").last).to_contain_text("Interrupted.")

            alerts = await asyncio.to_thread(world.until, lambda: receiver.alerts)
            title, link = alerts[0]
            assert title.startswith("ada in project") and link.startswith(f"{proxy.url}/needs/card-")
            await page.goto(f'data:text/html,<a href="{link}">Another site</a>')
            await page.get_by_role("link").tap()
            await page.wait_for_url(link)
            await expect(page.locator(".card")).to_contain_text("echo once")
            assert not (world.project / "ran").exists()
            async with page.expect_request(re.compile("/answer$")) as pressed:
                await press(page, "Allow once")
            await expect(page.get_by_text("Nobody is waiting for you.")).to_be_visible()
            first = await pressed.value
            again = {"Origin": proxy.url, "Content-Type": first.headers["content-type"]}
            await page.request.post(first.url, data=first.post_data, headers=again)
            await page.goto(link)
            await expect(page.get_by_text("no longer waits for you")).to_be_visible()

            await page.goto(f"{proxy.url}/chats/{world.conversation('ada').id}")
            await expect(page.get_by_text("It has run.")).to_be_visible()
            assert (world.project / "ran").read_text() == "once\n"

            await page.goto(proxy.url)
            key = world.script({"shell": "echo hello > greeting"}, "I have added the greeting.")
            spec = tasks.TaskSpec(title="Greet", body=key, member_ids=[world.member("bob").id])
            task = world.call(tasks.AddTask(workspace_id=world.team().workspace.id, spec=spec))
            await page.get_by_role("link", name="Review").tap()
            await page.wait_for_url("**/tasks/*")
            await expect(page.get_by_text("Passed")).to_be_visible()
            await expect(page.locator(".added")).to_have_text("+hello")
            await press(page, "Accept")
            await expect(page.locator("#state")).to_have_text("Done")
            assert project.git("show", "main:greeting") == "hello"
            assert world.call(tasks.GetTask(task_id=task.id)).state == "done"
        assert "POST /pair" in proxy.log and pairing["url"].partition("#")[2] not in proxy.log


async def test_a_devices_session_opens_none_of_the_engines_own_routes(bare_world):
    link = bare_world.json("phone", "pair")["local_url"]
    async with Device(link) as device:
        await device.pair("Pixel")
        ((name, session),) = device.cookies.items()
        assert [one["name"] for one in bare_world.json("phone", "list")] == ["Pixel"]
        upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
        upgrade["Sec-WebSocket-Key"] = "AAAAAAAAAAAAAAAAAAAAAA=="
        for route in routes(None):
            path = re.sub(r"\{.*?\}", "1", route.path.replace("{name}", "ListWorkspaces"))
            methods, more = (route.methods, {}) if hasattr(route, "methods") else (["GET"], upgrade)
            headers = {"Cookie": f"{name}={session}", "Authorization": f"Bearer {session}"} | more
            for method in methods:
                there = await device.request(method, bare_world.address()["url"] + path, headers=headers)
                assert there.status_code == (403 if more else 401)
            assert (await device.get(path)).status_code == 404
    bare_world.run("phone", "revoke", "pixel")
    assert bare_world.json("phone", "list") == [] and not bare_world.call(GetPhoneDoor()).is_open
    assert bare_world.run("phone", "revoke", "pixel", check=False).returncode == 1


def test_only_a_terminal_gets_the_qr_code(bare_world):
    printed = bare_world.run("phone", "pair").stdout
    assert "tailscale serve" in printed and "█" not in printed
    command = [*bare_world.command, "phone", "pair"]
    program = pytest.importorskip("ptyprocess").PtyProcessUnicode.spawn(command, env=bare_world.env)
    with contextlib.closing(program):
        assert "█" in program.readline()
        while "/pair#" not in program.readline():
            pass


@pytest.mark.skipif(sys.platform != "linux", reason="Like the sandbox's other tests.")
def test_a_confined_member_cannot_pair(bare_world):
    workshop, command = Workshop(bare_world), " ".join(bare_world.command)
    script = f"{command} phone pair > with 2>&1; (unset GOLUTRA_MEMBER_TOKEN; {command} phone pair > without 2>&1)"
    member = workshop.add("ada", f"{script}; cat {bare_world.data}/engine.json > token", sandbox=True)
    assert member.sandbox
    bare_world.ask("ada", "Task 1")
    with_token, without, token = (
        workshop.project.root.joinpath(member.folder, name).read_text() for name in ("with", "without", "token")
    )
    assert "Only the user can do this" in with_token
    assert without.startswith("Error") and token == ""
    assert not bare_world.call(GetPhoneDoor()).is_open
