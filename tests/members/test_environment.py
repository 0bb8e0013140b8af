from golutra_py.shells.environment import merge_paths


def test_a_member_gets_the_login_shells_path_and_its_clients_variables_but_no_parent_marker(bare_world):
    world = bare_world
    (world.home / ".bash_profile").write_text("echo noise; export PATH=$HOME/nvm/bin:$PATH FROM_LOGIN=1 SHARED=login\n")
    world.run("member", "list", env={"OF_WHOEVER_STARTED_THE_ENGINE": "1"})
    client = {"SHARED": "client", "CLAUDE_CODE_CHILD_SESSION": "1", "CLAUDE_CODE_USE_BEDROCK": "1"}
    world.run("member", "add", "sh", "--cli", "shell", env=client)
    world.until_status("sh", "online")
    env = world.engine_process().children()[0].environ()
    assert env["PATH"].split(":")[0] == str(world.home / "nvm/bin")
    assert (env["FROM_LOGIN"], env["SHARED"], env["CLAUDE_CODE_USE_BEDROCK"]) == ("1", "client", "1")
    assert not env.keys() & {"OF_WHOEVER_STARTED_THE_ENGINE", "CLAUDE_CODE_CHILD_SESSION"}


def test_a_client_from_a_terminal_keeps_its_order_and_one_from_the_desktop_gets_the_login_shells():
    assert merge_paths("/venv:/usr/bin:/nvm", "/nvm:/usr/bin") == "/venv:/usr/bin:/nvm"
    assert merge_paths("/usr/bin:/snap", "/nvm:/usr/bin") == "/snap:/nvm:/usr/bin"
