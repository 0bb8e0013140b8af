"""What the pages show, and how large they get."""

import re
import tomllib

import pytest

from golutra_py.agents.observations import QuestionKind
from golutra_py.phone import texts
from golutra_py.protocol.locations import resource_dir
from golutra_py.protocol.models import Step
from golutra_py.protocol.phone import PairPhone
from tests.phone.device import ask

HOSTILE = (
    "<script>alert(1)</script> <img src=x onerror=alert(1)> ![a](https://example.org/a.png) "
    "[b](javascript:alert(1)) [c](/pair) [d](data:text/html,x) <file:///etc/passwd>"
)


async def first_screen(device, path):
    """Return the page, which with all that it loads must be under 100 KB."""
    page = await device.read(path)
    assets = [(await device.get(one)).content for one in set(re.findall(r'"(/static/[^"]+)"', page))]
    assert len(assets) == 4 and len(page.encode()) + sum(map(len, assets)) < 100_000
    return page


async def test_an_agents_text_stays_text(office, device):
    await office.add("ada", f"**Bold** {HOSTILE}")
    await office.send("ada", "Go")
    await ask(office, "ada", HOSTILE, QuestionKind.PLAN, diff=f"+{HOSTILE}")
    page = await device.read(f"/chats/{office.conversation('ada').id}")
    main = page.partition("<main")[2]
    assert "<strong>Bold</strong>" in main and main.count("&lt;script&gt;") == 3
    assert "<script" not in main and "<img" not in main
    assert {link for link in re.findall(r'href="([^"]*)"', main) if "/chats/" not in link} == {
        "https://example.org/a.png"
    }


def test_nothing_of_a_card_is_hidden():
    assert texts.visible("ls \u202e\x1b") == "ls <U+202E><U+001B>"
    assert "rm -r" in texts.markdown('[unused]: https://example.org "rm -r"')
    lines = texts.diff_lines("diff --git a/x b/x\nnew mode 100755\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- a\n+++ b\n")
    assert [line.text for line in lines] == ["x", "new mode 100755", "@@ -1 +1 @@", "--- a", "+++ b"]


@pytest.mark.parametrize("filler", ["word ", '"', "汉", "|a", "- a\n"])
async def test_a_chat_of_long_replies_is_small_and_all_of_it_can_be_read(office, device, filler):
    ada = await office.add("ada", None)
    text = filler * (20_000 // len(filler)) + "the end"
    for _ in range(12):
        await office.send("ada", "Go")
        ada.finish(text, steps=[Step(kind="tool", tool="Bash", text=filler * 200)] * 20)
        await office.rest()
    path, seen = f"/chats/{office.conversation('ada').id}", []
    while path:
        page = await first_screen(device, path)
        seen = [*map(int, re.findall(r'id="message-(\d+)"', page)), *seen]
        path = next(iter(re.findall(r'id="earlier" href="([^"]+)"', page)), None)
    assert seen == [one.id for one in office.history("ada")]
    assert "the end" in await first_screen(device, f"/messages/{seen[-1]}?page=99")


async def test_a_long_card_has_answers_only_where_it_is_whole(office, device):
    await office.add("ada")
    entry = await ask(office, "ada", "Edit big.txt", diff="".join(f"+line {at}\n" for at in range(5000)))
    for path in ("/", f"/chats/{entry.conversation_id}"):
        page = await first_screen(device, path)
        assert "Allow once" not in page and f'href="/needs/{entry.key}"' in page
    whole = await device.read(f"/needs/{entry.key}")
    assert whole.index("+line 4999") < whole.index("Allow once")


async def test_a_long_list_goes_on_in_another_page(office, device):
    for number in range(8):
        await office.add(f"m{number}")
        await ask(office, f"m{number}", "x" * 9000)
    first = await first_screen(device, "/")
    rest = await first_screen(device, re.search(r'id="more" href="([^"]+)"', first)[1])
    assert (first + rest).count("Allow once") == 8


async def test_a_long_diff_comes_in_parts_with_nothing_left_out(project, device):
    project.does("ada", {"a.txt": "".join(f"row {at}\n" for at in range(2000)), "b.txt": "&" * 20_000})
    task = await project.reaches(await project.add_task("Fix it", "ada", body="<" * 30_000), "review")
    count = int(re.search(r"Part 1 of (\d+)", await device.read(f"/tasks/{task.id}"))[1])
    whole = "".join([await first_screen(device, f"/tasks/{task.id}?page={at}") for at in range(count)])
    assert whole.count("+row ") == 2000 and whole.count("&amp;") >= 20_000


async def test_reading_marks_nothing_until_the_page_says_so(office, device):
    await office.add("ada")
    await office.send("ada", "Go")
    path = f"/chats/{office.conversation('ada').id}"
    up_to = re.search(r'name="up_to" value="(\d+)"', await device.read(path))[1]
    assert office.conversation("ada").unread == 1
    await device.submit(f"{path}/read", up_to=up_to)
    assert office.conversation("ada").unread == 0


async def test_the_page_speaks_the_users_language(office, device):
    await office.add("ada")
    await ask(office, "ada", "make")
    office.configure(language="zh_CN")
    page = await device.read("/")
    assert 'lang="zh-CN"' in page and "允许一次" in page and "It asks for permission" not in page


def test_each_of_the_pages_words_is_translated_with_its_blanks():
    folder = resource_dir() / "phone"
    words = tomllib.loads((folder / "zh_CN.toml").read_text("utf-8"))
    templates = "".join(file.read_text("utf-8") for file in folder.glob("templates/*"))
    assert set(re.findall(r'\b_\("([^"]+)"', templates)) == set(words)
    for english, chinese in words.items():
        assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", chinese))


async def test_a_plan_that_markdown_would_cut_is_shown_as_it_is(office, device):
    await office.add("ada")
    plan = "| Step | Command |\n|---|---|\n| Clean up | `git branch | xargs git push origin --delete` |"
    assert "--delete" in await device.read(f"/needs/{(await ask(office, 'ada', plan, QuestionKind.PLAN)).key}")
    assert "<li>" in texts.whole_markdown("# Plan\n\n1. Read **a_b.py**\n\n```sh\nmake\n```")


async def test_a_message_in_a_channel_finds_the_only_agent_or_is_refused(office, device):
    ada, path = await office.add("ada"), f"/chats/{office.conversation('#general').id}/send"
    await office.add("bob")
    refused = await device.submit(path, text="For nobody")
    assert ("Nobody would get this" in refused.text, office.history("#general")) == (True, [])
    await office.control("bob", "remove")
    await device.submit(path, text="Fix the build")
    await office.until(lambda: ada.prompts)


@pytest.mark.parametrize("host", ["desk.example.org:443", "localhost", "127.0.0.1"])
async def test_the_hosts_that_proxies_send_are_known(office, device, host):
    await office.call(PairPhone(public_url="https://desk.example.org"))
    assert (await device.get("/", headers={"Host": host})).status_code == 200
