"""Commands with `--workspace ssh://…`."""

import subprocess
import sys

import pytest

from tests.rig.world import World

ODD_NAME = """-a b 'c' "d" $(touch e) 中文"""


def test_paths_mean_the_far_machine_and_stop_means_its_engine(far, near):
    far.use_shell("fish")
    project = far.world.home / ODD_NAME
    (project / "tidy").mkdir(parents=True)
    (project / "tidy/SKILL.md").write_text("---\nname: tidy\ndescription: Tidies up.\n---\nTidy up.\n")
    (far.world.home / "link").symlink_to(project)
    there = ("--workspace", f"ssh://far/~/{ODD_NAME}")

    assert near.json("member", "add", "sam", "--cli", "shell", *there)["name"] == "sam"
    assert [one["name"] for one in near.json("member", "list", "--workspace", "ssh://far/~/link")] == ["sam"]
    assert near.json("skill", "add", "tidy", *there) == {"name": "tidy", "description": "Tidies up."}
    missing = near.run("member", "list", "--workspace", "ssh://far/~/nowhere", check=False)
    assert (missing.returncode, f"{far.world.home}/nowhere" in missing.stderr) == (1, True)

    assert near.json("stop", "--workspace", "ssh://far") == {"stopped": True}
    assert not (far.world.data / "engine.json").exists()
    assert not (near.data / "engine.json").exists()


@pytest.mark.full
def test_doctor_reports_on_the_far_machine(far, near):
    checks = {one["subject"]: one for one in near.json("doctor", "--workspace", "ssh://far")}
    assert (checks["ssh"]["verdict"], checks["Data folder"]["detail"]) == ("ok", str(far.world.data))
    assert str(near.home) not in str(checks)


@pytest.mark.full
def test_a_real_cli_answers_from_the_far_machine(far_with_agents, tmp_path):
    far, there = far_with_agents, ("--workspace", far_with_agents.place)
    with World(tmp_path / "near", agents=False) as near:
        far.introduce(near).env["NEAR_SECRET"] = "marker-of-near"
        near.run("member", "add", "ada", "--cli", "claude", "--approval", "never", *there)
        key = far.world.script({"shell": "env >seen"}, "Done.")
        (reply,) = near.json("send", "ada", key, "--wait", *there)["replies"]
        assert near.json("member", "list", *there)[0]["sandbox"]
    seen = (far.world.project / "seen").read_text()
    assert (reply["text"], far.world.model.url in seen, "marker-of-near" in seen) == ("Done.", True, False)


@pytest.mark.slow
def test_a_bad_host_is_an_error_and_a_local_command_imports_no_ssh_code(shared_bare_world):
    world = shared_bare_world
    refused = world.run("member", "list", "--workspace", "ssh://-oProxyCommand=x/app", check=False)
    assert (refused.returncode, "cannot be a host" in refused.stderr) == (1, True)
    command = [sys.executable, "-X", "importtime", *world.command[1:], "stop"]
    imports = subprocess.run(command, env=world.env, capture_output=True, text=True, check=True).stderr
    assert "golutra_py.cli.invocation" in imports and "client.remote" not in imports
