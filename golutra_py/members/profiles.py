"""Saves provider profiles, and finds their keys and models. A key is only in the OS keyring or the environment."""

import asyncio
import re
import time
from dataclasses import replace
from pathlib import Path

from golutra_py.agents import catalog, endpoint
from golutra_py.agents.adapter import Provider
from golutra_py.chat.names import valid_name
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import data_dir
from golutra_py.protocol.models import ListedModel, Profile, fold_name
from golutra_py.protocol.phrases import Phrase
from golutra_py.shells import key_store
from golutra_py.storage.store import Store

_NO_KEY = "no-key"  # given no key at all, a CLI would send the user's own credentials to the endpoint


async def save_profile(store: Store, profile: Profile, key: str, *, forget_key: bool = False) -> None:
    """Add or replace a profile. An empty key leaves one that is in the keyring, unless that is to be forgotten."""
    adapter, name, old = catalog.adapter_for(profile.cli), valid_name(profile.name), store.profiles.find(profile.name)
    if profile.own_home and not adapter.home_variable:
        raise RefusedError(f"{adapter.title} cannot be given another configuration home.")
    if not adapter.credentials and (key or profile.key_variable or profile.endpoint or not profile.own_home):
        raise RefusedError(f"{adapter.title} takes its provider only from its own configuration.")
    if old and old.cli != profile.cli:
        raise RefusedError(f"There already is a profile {old.name}, for {old.cli}.")
    if key and profile.key_variable:
        raise RefusedError("Give either a key or the name of a variable that holds it, not both.")
    had_key = bool(old and old.key_in_keyring)
    in_keyring = bool(key) or (had_key and not profile.key_variable and not forget_key)
    if not old:
        _set_home_aside(profile.cli, name)
    if key:
        await key_store.save(fold_name(name), key)
    elif had_key and not in_keyring:
        await key_store.delete(fold_name(name))
    store.profiles.save(profile.model_copy(update={"name": name, "key_in_keyring": in_keyring}))


async def delete_profile(store: Store, name: str) -> None:
    if users := [one.name for one in store.members.all() if fold_name(one.spec.profile) == fold_name(name)]:
        raise RefusedError(Phrase.PROFILE_IN_USE.code(names=", ".join(users)))
    if store.profiles.get(name).key_in_keyring:
        await key_store.delete(fold_name(name))
    store.profiles.delete(name)


async def provider_of(profile: Profile, env: dict[str, str]) -> Provider | None:
    """Return the profile's endpoint and key; None for a profile that only names a model."""
    if profile.key_in_keyring:
        key = await key_store.read(fold_name(profile.name))
        missing = Phrase.KEY_NOT_IN_KEYRING.code(name=profile.name)
    elif profile.key_variable:
        key = env.get(profile.key_variable)
        missing = Phrase.KEY_NOT_IN_VARIABLE.code(name=profile.name, variable=profile.key_variable)
    else:
        return Provider(profile.endpoint, _NO_KEY) if profile.endpoint else None
    if not key:
        raise RefusedError(missing)
    return Provider(profile.endpoint, key)


async def provider_for(model: str, profile: Profile, env: dict[str, str]) -> Provider | None:
    """Return the provider with the model's context size. The endpoint is asked anew, since its set-up can change."""
    if (provider := await provider_of(profile, env)) is None:
        return None
    size, api = profile.context_size, catalog.adapter_for(profile.cli).api
    if provider.endpoint and api and model and (size is None or profile.model not in ("", model)):
        size = await endpoint.context_size_at(provider, api, env, model) or size
    return replace(provider, context_size=size)


async def list_models(store: Store, cli: str, given: str | Profile, key: str, env: dict[str, str]) -> list[ListedModel]:
    """Return the models of the profile's endpoint, or else the CLI's. The profile may be one that is being edited."""
    if cli not in catalog.BUILT_IN:
        return []
    profile = (store.profiles.get(given) if given else None) if isinstance(given, str) else given
    adapter, saved = catalog.BUILT_IN[cli], store.profiles.find(profile.name) if profile else None
    if not (profile and profile.endpoint and adapter.api):
        return await asyncio.to_thread(adapter.list_models, {**with_home(saved, env), **adapter.pinned_variables})
    if profile.key_in_keyring and not key and not (saved and saved.endpoint == profile.endpoint):
        raise RefusedError(Phrase.KEY_OF_OTHER_ENDPOINT.code())
    provider = Provider(profile.endpoint, key) if key else await provider_of(profile, env)
    assert provider is not None
    return await endpoint.models_at(provider, adapter.api, env)


def with_home(profile: Profile | None, env: dict[str, str]) -> dict[str, str]:
    """Return `env`, pointing to the profile's own home if it has one. That folder starts empty and is never read."""
    if not (profile and profile.own_home):
        return env
    home = _home(profile.cli, profile.name)
    for private in (home.parent.parent, home.parent, home):
        private.mkdir(0o700, exist_ok=True)
    return without_credentials(profile, env) | {catalog.adapter_for(profile.cli).home_variable: str(home)}


def without_credentials(profile: Profile, env: dict[str, str]) -> dict[str, str]:
    """Return `env` without the first account's keys, which would win over the profile's sign-in."""
    adapter = catalog.adapter_for(profile.cli)
    keys = re.compile("|".join([*adapter.credentials, adapter.account_keys]))
    return {name: value for name, value in env.items() if not keys.fullmatch(name)}


def _home(cli: str, name: str) -> Path:
    return data_dir() / "homes" / cli / fold_name(name)


def _set_home_aside(cli: str, name: str) -> None:
    """Rename the home that a deleted profile of this name left, to a name that no profile can have."""
    if (home := _home(cli, name)).exists():
        try:
            home.rename(home.with_name(f"{home.name}~deleted-{time.time_ns()}"))
        except OSError as error:
            raise RefusedError(Phrase.FOLDER_UNWRITABLE.code(error.strerror or str(error), folder=home)) from error
