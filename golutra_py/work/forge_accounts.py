"""The forges that the engine can sign in to. A token is only in the OS keyring, a variable, or the store of `gh`."""

import contextlib
from functools import partial
from urllib.parse import urlsplit

from golutra_py.forges import gh
from golutra_py.forges.addresses import RemoteAddress, forge_url
from golutra_py.forges.api import Api
from golutra_py.forges.forge import Forge
from golutra_py.forges.gitea import Gitea
from golutra_py.forges.github import GitHub
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.pull_requests import ForgeAccount, ForgeKind, Repository
from golutra_py.shells import key_store
from golutra_py.shells.environment import Environments
from golutra_py.storage.store import Store
from golutra_py.terminal.piped import run_piped
from golutra_py.terminal.programs import which
from golutra_py.terminal.pty import Command
from golutra_py.vcs.git import with_project_last
from golutra_py.work.workplace import ClientEnv

_KINDS: dict[ForgeKind, type[Forge]] = {"github": GitHub, "gitea": Gitea}
_GITHUB_COM = "https://github.com"
_SSH_LIMIT_S = 5


class ForgeAccounts:
    """Adds and finds forges. One that was not added is a GitHub to which `gh` is signed in."""

    def __init__(self, store: Store, environments: Environments) -> None:
        self._table = store.forges
        self._environments = environments
        self._apis: dict[str, Api] = {}
        self._variables: dict[str, dict[str, str]] = {}  # by forge: the latest ones that can lead to its token
        self._withhold_variables()

    async def close(self) -> None:
        for url in list(self._apis):
            await self._forget(url)

    async def add(self, account: ForgeAccount, token: str, client: ClientEnv) -> str:
        """Store a forge once it has accepted the token, and return the name of the token's account."""
        account = account.model_copy(update={"url": forge_url(account.url), "token_in_keyring": bool(token)})
        if (token and account.token_variable) or not (token or account.token_variable or account.kind == "github"):
            raise RefusedError(Phrase.FORGE_NEEDS_TOKEN.code())
        env, kind = await self._environments.with_secrets(client), _KINDS[account.kind]

        async def given() -> str:
            return token or await _token(account, env)

        api = Api(kind.api_root(account.url), given, env)
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(api.close)
            name = await kind(api, Repository(account.url, "", "")).own_name()
        if token:
            await key_store.save(account.url, token)
        elif (old := self._table.find(account.url)) and old.token_in_keyring:
            await key_store.delete(account.url)
        self._table.save(account)
        await self._forget(account.url)
        self._variables[account.url] = env
        return name

    async def remove(self, url: str) -> None:
        if (account := self._table.find(forge_url(url))) is None:
            raise NotFoundError(Phrase.NO_SUCH_FORGE.code(address=url))
        if account.token_in_keyring:
            await key_store.delete(account.url)
        self._table.delete(account.url)
        await self._forget(account.url)

    async def repository_at(self, address: RemoteAddress, client: ClientEnv | None, folder: str) -> Repository | None:
        """Return the repository that a remote's address leads to; None if its forge is not known."""
        env = await self._variables_in(client, folder)
        url = (
            address.forge_url
            or self._forge_on(address.host)
            or self._forge_on(host := await _ssh_host(address.host, env))
            or f"https://{host}"
        )
        url = {"https://ssh.github.com": _GITHUB_COM, "https://www.github.com": _GITHUB_COM}.get(url, url)
        is_known = url in self._apis or self._table.find(url) or await gh.token_for(url, env)
        return Repository(url, address.owner, address.name) if is_known else None

    async def forge_of(self, repository: Repository, client: ClientEnv | None, folder: str) -> Forge:
        """Return a repository's forge. `client` and `folder` are those of the workspace that asks."""
        url, env = repository.forge_url, await self._variables_in(client, folder)
        account = self._table.find(url) or ForgeAccount(url=url, kind="github")
        if not account.token_variable or env.get(account.token_variable) or url not in self._variables:
            self._variables[url] = env
        if url not in self._apis:
            self._apis[url] = Api(_KINDS[account.kind].api_root(url), partial(self._token_now, account), env)
        return _KINDS[account.kind](self._apis[url], repository)

    async def _variables_in(self, client: ClientEnv | None, folder: str) -> dict[str, str]:
        return with_project_last(
            await self._environments.with_secrets(client or self._environments.stand_in(folder)), folder
        )

    async def _token_now(self, account: ForgeAccount) -> str:
        return await _token(account, self._variables.get(account.url, {}))

    def _forge_on(self, host: str) -> str | None:
        return next((one.url for one in self._table.all() if urlsplit(one.url).hostname == host), None)

    async def _forget(self, url: str) -> None:
        self._withhold_variables()
        self._variables.pop(url, None)
        if api := self._apis.pop(url, None):
            await api.close()

    def _withhold_variables(self) -> None:
        self._environments.secrets = {one.token_variable for one in self._table.all() if one.token_variable}


async def _token(account: ForgeAccount, env: dict[str, str]) -> str:
    if account.token_in_keyring:
        return await key_store.read(account.url) or ""
    return env.get(account.token_variable, "") if account.token_variable else await gh.token_for(account.url, env)


async def _ssh_host(alias: str, env: dict[str, str]) -> str:
    """Return the host that ssh takes a name for: people with two accounts have an alias for each."""
    with contextlib.suppress(TimeoutError, OSError):
        if program := which("ssh", env):
            answer = await run_piped(Command([program, "-G", "--", alias], "", env), stdin=None, limit_s=_SSH_LIMIT_S)
            settings = dict(line.partition(" ")[::2] for line in answer.output.decode(errors="replace").splitlines())
            return settings.get("hostname", alias).lower()
    return alias
