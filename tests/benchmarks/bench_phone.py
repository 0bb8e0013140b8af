"""How large the phone page's first screen is, and how soon it opens on a chat of 100 messages and one of 100,000.

Real Chromium loads it through nginx with TLS, on loopback.
"""

import asyncio
import sqlite3
import statistics
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from golutra_py.protocol.phone import PairPhone
from tests.rig.browser import pair, phone_browser
from tests.rig.proxy import Proxy
from tests.rig.world import World

ROUNDS = 15
FILL = """
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?1)
    INSERT INTO messages (conversation_id, author, author_kind, text, created_at, finished_at)
    SELECT ?2, iif(n % 2, 'ann', 'ada'), iif(n % 2, 'user', 'member'),
        'The **parser** gives up on line ' || n || ' of `module.py`, so please look again.', n, n
    FROM numbers
"""
MEASURE = """() => {
    const [page] = performance.getEntriesByType("navigation");
    const files = performance.getEntriesByType("resource").filter(one => one.initiatorType !== "fetch");
    const bytes = [page, ...files].reduce((sum, one) => sum + one.decodedBodySize, 0);
    return [page.responseEnd - page.requestStart, page.domContentLoadedEventEnd, bytes];
}"""


async def report(page, name, url):
    rounds = []
    for _ in range(ROUNDS):
        await page.goto(url)
        rounds.append(await page.evaluate(MEASURE))
    answers, loads, sizes = zip(*rounds, strict=True)
    print(
        f"{name:28} {max(sizes) / 1000:5.1f} KB (target 100); answered in {statistics.median(answers):4.0f} ms, "
        f"the first time in {answers[0]:4.0f} ms; loaded in {statistics.median(loads):4.0f} ms"
    )


async def measure(folder):
    with World(folder, agents=False) as world, Proxy(folder / "proxy") as proxy:
        pairing = world.call(PairPhone(public_url=proxy.url))
        proxy.lead_to(urlsplit(pairing.local_url).port)
        async with phone_browser(folder / "browser") as page:
            await pair(page, pairing.url)
            for count in (100, 100_000):
                chat = world.conversation(world.add(f"of{count}", "shell").name)
                with closing(sqlite3.connect(world.data / "chat.sqlite3", isolation_level=None)) as database:
                    database.execute(FILL, (count, chat.id))
                for name, path in (("Needs you", "/"), ("Team", "/team"), ("The chat", f"/chats/{chat.id}")):
                    await report(page, f"{name}, {count:,} messages", proxy.url + path)


with tempfile.TemporaryDirectory() as temporary:
    asyncio.run(measure(Path(temporary)))
