"""The system's Chromium at a phone's size, driven by Playwright. No browser is downloaded."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
_PATIENCE_MS = 60_000


@asynccontextmanager
async def phone_browser(home):
    """Yield a page. A script's error or a breach of the content policy fails the test."""
    home.mkdir(exist_ok=True)
    expect.set_options(timeout=_PATIENCE_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium") or "chromium",
            args=_FLAGS,
            env={"HOME": str(home), "PATH": "/usr/bin:/bin"},
        )
        try:
            context = await browser.new_context(
                viewport={"width": 390, "height": 780},
                device_scale_factor=2,
                is_mobile=True,
                has_touch=True,
                ignore_https_errors=True,
            )
            context.set_default_timeout(_PATIENCE_MS)
            page, faults = await context.new_page(), []
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
            yield page
            assert faults == []
        finally:
            await browser.close()


async def press(page, name):
    """Tap a button once it has settled, since one that has just come or moved takes no press."""
    button = page.get_by_role("button", name=name)
    await expect(button).to_be_enabled()
    await button.evaluate("button => Promise.all(button.getAnimations().map(one => one.finished))")
    await button.tap()


async def pair(page, url):
    await page.goto(url)
    await press(page, "Pair")
    await expect(page.get_by_role("heading", name="Needs you")).to_be_visible()
    await page.wait_for_load_state()
