"""A profile's context size, from the command line to what a launch is given."""

import asyncio

from golutra_py.members.profiles import provider_of
from golutra_py.protocol.models import Profile


def test_a_profile_stored_without_a_context_size_gets_the_default():
    stored = Profile.model_validate_json('{"name": "old", "cli": "opencode", "key_variable": "KEY"}')
    sized = stored.model_copy(update={"context_size": 32_000})
    assert [asyncio.run(provider_of(one, {"KEY": "k"})).context_size for one in (stored, sized)] == [128_000, 32_000]


def test_a_context_size_is_the_users_or_that_of_the_presets_model(bare_world):
    add = ("profile", "add", "--cli", "opencode", "--preset", "glm")
    bare_world.run(*add, "a")
    bare_world.run(*add, "b", "--context-size", "64000")
    bare_world.run(*add, "c", "--model", "another")
    assert "--context-size" in bare_world.run(*add, "d", "--context-size", "128", check=False).stderr
    assert [one["context_size"] for one in bare_world.json("profile", "list")] == [200_000, 64_000, None]
