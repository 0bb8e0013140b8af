"""What an endpoint says of its models, from its answers to a profile and a launch."""

import socket

import pytest

from golutra_py.agents.observations import Spent
from golutra_py.protocol.errors import ForbiddenError, RefusedError
from golutra_py.protocol.models import Profile
from golutra_py.protocol.requests import ListModels, SaveProfile
from tests.rig.model_server import ModelServer


def listing(*models):
    return ({"object": "list", "data": list(models)},)


LLAMA_CPP = {
    "/v1/models": listing({"id": "smol", "owned_by": "llamacpp", "meta": {"n_ctx": 4096, "n_ctx_train": 8192}})
}
OLDER_LLAMA_CPP = {
    "/v1/models": listing({"id": "smol", "owned_by": "llamacpp", "meta": {"n_ctx_train": 8192}}),
    "/props": ({"default_generation_settings": {"n_ctx": 4096}},),
}
OLLAMA = {
    "/v1/models": listing(*({"id": f"{name}:latest", "owned_by": "library"} for name in ("loaded", "set", "idle"))),
    "/api/ps": ({"models": [{"name": "loaded:latest", "size": 9_600_000_000, "context_length": 4096}]},),
    "/api/show set:latest": ({"parameters": 'stop "x"\nnum_ctx      32768'},),
    "/api/show idle:latest": ({"model_info": {"llama.context_length": 131_072}},),
}
OLLAMA_SIZES = {"loaded:latest": 4096, "set:latest": 32768, "idle:latest": None}
LM_STUDIO = {
    "/v1/models": listing(*({"id": name, "owned_by": "organization_owner"} for name in ("loaded", "idle"))),
    "/api/v0/models": listing(
        {"id": "loaded", "max_context_length": 131_072, "loaded_context_length": 4096},
        {"id": "idle", "max_context_length": 131_072},
    ),
}
GATEWAY = {
    "/v1/models": listing(
        *(
            {"id": "a", "context_length": 9000},
            {"id": "b", "max_model_len": "7000"},
            {"id": "c", "context_length": None},
        ),
        *({"id": "d", "context_length": -1}, {"id": "\x1b[2J"}, "junk"),
    )
}


@pytest.fixture(scope="module")
def shared_endpoint():
    with ModelServer() as server:
        yield server


@pytest.fixture
def endpoint(shared_endpoint):
    shared_endpoint.pages = {}
    shared_endpoint.header_values.clear()
    return shared_endpoint


def profile_at(endpoint, cli="pi", **more):
    return Profile(name="local", cli=cli, endpoint=endpoint.url + ("/" if cli == "claude" else "/v1"), **more)


@pytest.mark.parametrize("cli", ["claude", "pi"])
@pytest.mark.parametrize(
    ("pages", "sizes"),
    [
        (LLAMA_CPP, {"smol": 4096}),
        (OLDER_LLAMA_CPP, {"smol": 4096}),
        (OLLAMA, OLLAMA_SIZES),
        (LM_STUDIO, {"loaded": 4096, "idle": None}),
        (GATEWAY, {"a": 9000, "b": 7000, "c": None, "d": None}),
        ({"/v1/models": ([{"id": "a", "context_length": 9000}],)}, {"a": 9000}),
        (OLLAMA | {"/api/ps": ("x", 200, {"content-encoding": "gzip"})}, dict.fromkeys(OLLAMA_SIZES)),
        ({"/v1/models": ({"object": "list", "data": None},)}, {}),  # Ollama before the first pull
    ],
)
async def test_the_size_is_the_one_that_the_server_gives_a_model_and_not_its_greatest(
    office, endpoint, cli, pages, sizes
):
    endpoint.pages = pages
    listed = await office.call(ListModels(cli=cli, profile=profile_at(endpoint, cli), env={}))
    assert {one.name: one.context_size for one in listed} == sizes


@pytest.mark.parametrize(
    ("page", "key", "problem"),
    [
        (({}, 401), "sk-secret", "wants a key"),
        (({"data": []},), "sk-secret\n2", "wants a key"),
        (({"data": []},), "sk-secret…", "wants a key"),
        (("<html>",), "sk-secret", "gave no list"),
        (({}, 307, {"location": "/elsewhere"}), "sk-secret", "HTTP 307"),
    ],
)
async def test_a_refusal_names_its_cause_and_never_the_key(office, endpoint, page, key, problem):
    endpoint.pages = {"/v1/models": page, "/elsewhere": listing({"id": "a"})}
    with pytest.raises(RefusedError, match=problem) as refused:
        await office.call(ListModels(cli="pi", profile=profile_at(endpoint), key=key, env={}))
    assert "secret" not in str(refused.value)


async def test_a_server_that_never_answers_holds_up_no_start(office, monkeypatch):
    monkeypatch.setattr("golutra_py.agents.endpoint._LIMIT_S", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        profile = Profile(name="local", cli="pi", endpoint=f"http://127.0.0.1:{silent.getsockname()[1]}", model="m")
        await office.call(SaveProfile(profile=profile))
        with pytest.raises(RefusedError, match="Is its server running"):
            await office.call(ListModels(cli="pi", profile="local", env={}))
        assert await size_at_launch(office) is None


async def test_a_saved_key_goes_to_no_other_endpoint_and_a_member_cannot_ask(office, endpoint):
    office.engine.store.profiles.save(profile_at(endpoint, key_in_keyring=True))
    edited = Profile(name="local", cli="pi", endpoint=f"{endpoint.url}/other", key_in_keyring=True)
    with pytest.raises(RefusedError, match="for another endpoint"):
        await office.call(ListModels(cli="pi", profile=edited, env={}))
    await office.add("ada")
    with pytest.raises(ForbiddenError):
        await office.call(ListModels(cli="pi", profile="local", env={}), by="ada")


async def started(office, **spec):
    runner = await office.add("ada", None, cli="pi", profile="local", **spec)
    await office.until(lambda: runner.launches)
    return runner


async def size_at_launch(office, **spec):
    return (await started(office, **spec)).launches[0].provider.context_size


@pytest.mark.parametrize(
    ("profile", "member", "size"),
    [
        ({"model": "loaded"}, "", 4096),
        ({"model": "idle"}, "", None),
        ({"model": "loaded", "context_size": 3000}, "", 3000),
        ({"model": "loaded", "context_size": 3000}, "set", 32768),
    ],
)
async def test_a_launch_gets_the_users_size_or_else_the_endpoints(office, endpoint, profile, member, size):
    endpoint.pages = OLLAMA
    await office.call(SaveProfile(profile=profile_at(endpoint, **profile)))
    assert await size_at_launch(office, model=member) == size


async def test_a_local_model_is_not_given_the_list_price_of_its_namesake(office, endpoint):
    await office.call(SaveProfile(profile=profile_at(endpoint, model="deepseek-r1")))
    runner = await started(office)
    await office.send("ada", "go")
    runner.report(Spent("a", "deepseek-r1", 1000, 10))
    runner.finish("done")
    await office.until(lambda: not office.member("ada").busy)
    usage = office.history("ada")[-1].usage
    assert (usage.input_tokens, usage.cost) == (1000, None)


@pytest.mark.full
def test_the_commands_save_a_local_profile_and_list_its_models(bare_world, endpoint):
    bare_world.env |= {"PYTHON_KEYRING_BACKEND": "keyrings.alt.file.PlaintextKeyring"}
    add = ("profile", "add", "local", "--cli", "pi", "--endpoint", f"{endpoint.url}/v1")
    assert "gave no list" in bare_world.run(*add, "--key-stdin", "--context-size", 8192, stdin="old-key").stderr
    endpoint.pages = LLAMA_CPP
    said = bare_world.run(*add, "--preset", "llama.cpp").stdout
    assert said == "Saved local, with no key.\nIts model: smol  4,096 tokens of context\n"
    assert not any("old-key" in value for value in endpoint.header_values)
    assert [one["model"] for one in bare_world.json("profile", "list")] == ["smol"]
    assert [(one["name"], one["context_size"]) for one in bare_world.json("models", "--profile", "local")] == [
        ("smol", 4096)
    ]
