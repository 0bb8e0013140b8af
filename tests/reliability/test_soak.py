import pytest

from tests.reliability.soak import soak


@pytest.mark.full
async def test_a_short_soak_has_no_defect(world, become):
    become(world)
    chances = {"kill_engine": 0.06, "kill_cli": 0.06, "resize": 0.15, "take_over": 0.1}
    result, _ = await soak(
        world, count=45, team=("claude", "codex", "shell"), seed=2, chances=chances, with_window=False
    )
    assert result["faults"].keys() == chances.keys()
    assert not any(result["defects"].values()), result
    assert result["states"]["answered"] >= 30
