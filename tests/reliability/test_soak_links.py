import pytest

from tests.reliability.soak_links import FAULTS, soak
from tests.rig.world import World


@pytest.mark.full
async def test_a_short_soak_of_cut_links_has_no_defect(far_with_agents, tmp_path, become):
    with World(tmp_path / "near", agents=False) as near:
        become(far_with_agents.introduce(near))
        result = await soak(far_with_agents, cuts=12, seed=2)
    assert result["faults"].keys() == set(FAULTS)
    assert result["hand-offs"]
    assert not any(result["defects"].values()), result
