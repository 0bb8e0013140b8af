"""A real CLI that stands still at a usage limit says so in its runner's state, and one that only retries does not."""

import json
import time

import pytest

from golutra_py.agents.observations import Answer
from tests.agents.driving import driven
from tests.e2e.clis import GEMINI, too_many_requests
from tests.e2e.set_ups import subscribe_to_claude
from tests.e2e.test_limits_and_errors import claudes_limit


async def leave_the_menu(driver, label):
    await driver.until(lambda: driver.runner.state.question_id)
    state = driver.runner.state
    (choice,) = (at for at, choice in enumerate(state.question.choices) if choice.startswith(label))
    driver.runner.answer(state.question_id, Answer((choice,)))


@pytest.mark.core(shown=["countdown"])
@pytest.mark.parametrize("shown", ["countdown", "menu"])
async def test_claude_is_at_its_limit_until_a_person_ends_the_wait(world, shown):
    subscribe_to_claude(world)
    settings = json.dumps({"autoContinueAtUsageLimit": shown == "countdown"})
    async with driven(world, "claude", extra_args=["--settings", settings]) as driver:
        if shown == "menu":
            await driver.ask("Hello.")  # it opens none before a first reply
        await driver.ask(claudes_limit(int(time.time()) + 7200))
        await driver.until(lambda: driver.runner.state.at_limit)
        if shown == "menu":
            await leave_the_menu(driver, "Stop and wait")
        else:
            driver.runner.terminal.type(b"\x1b")
        await driver.until(lambda: driver.runner.state.ready and not driver.runner.state.at_limit)


@pytest.mark.full
async def test_gemini_is_at_its_limit_in_the_menu(world):
    async with driven(world, "gemini") as driver:
        await driver.send(GEMINI.limit.step(None))
        await driver.until(lambda: driver.runner.state.at_limit)
        await leave_the_menu(driver, "Stop")
        await driver.until(lambda: driver.runner.state.ready and not driver.runner.state.at_limit)


@pytest.mark.full
async def test_a_long_wait_is_a_limit_and_a_short_one_is_not(world):
    async with driven(world, "opencode") as driver:
        await driver.send(too_many_requests(wait=3) | {"then": too_many_requests(wait=7200)})
        await driver.until(lambda: driver.runner.state.waiting)
        assert not driver.runner.state.at_limit
        await driver.until(lambda: driver.runner.state.at_limit)
        driver.runner.interrupt()
        await driver.until(lambda: driver.runner.state.ready and not driver.runner.state.at_limit)


@pytest.mark.full
async def test_qwens_long_wait_is_a_limit(world):
    async with driven(world, "qwen") as driver:
        await driver.send(too_many_requests(wait=7200))
        await driver.until(lambda: driver.runner.state.at_limit)
        assert driver.runner.state.waiting.detail.startswith("Rate limit: 429")
