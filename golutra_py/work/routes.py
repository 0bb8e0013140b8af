"""The way from a workspace to its forge: the remotes, and git's fetches and pushes there, with nobody to ask."""

import asyncio
import base64
import itertools
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from golutra_py.forges.addresses import of_other_repository, remote_address
from golutra_py.forges.api import ForgeError, Trouble
from golutra_py.forges.forge import Forge
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.pull_requests import Repository
from golutra_py.vcs import remotes, targets
from golutra_py.vcs.checkout import Checkout
from golutra_py.work.forge_accounts import ForgeAccounts
from golutra_py.work.workplace import ClientEnv
from golutra_py.work.workplaces import Workplaces

_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never", "LC_ALL": "C"}
_GIVES_UP = ("http.lowSpeedLimit=1", "http.lowSpeedTime=60")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head")
_WANTS_SIGN_IN = re.compile(
    r"could not read (Username|Password)|Authentication failed|error: 40[13]|not found|redential"
)
_OFFLINE = re.compile(  # each has a space, so that no branch's name is taken for one
    r"(?m)^(?!remote:).*(Could not resolve|Failed to connect|Couldn't connect|Connection (refused|reset|closed)"
    r"|timed out|is unreachable|No route to host|error: (5\d\d|429)|early EOF|Empty reply|Recv failure|too slow"
    r"|unexpected disconnect)"
)
_OUTPUT_CHARS = 4000


@dataclass(frozen=True)
class Route:
    """A forge's repository, as one checkout reaches it. Its methods raise `ForgeError` if there is no answer."""

    own: Checkout
    remote: str  # in which pull requests are opened
    forge: Forge
    source: Repository  # that new branches go to: the same, or the user's fork
    _source_remote: str
    _fetching: asyncio.Lock

    async def fetch_base(self, branch: str, leaving: str | None = None) -> str:
        """Bring the remote's copy of a branch up to date, and return that as a target.

        A shallow clone gets the whole history if it lacks the point at which the commit `leaving` has left that.
        """
        target = targets.on_remote(self.remote, branch)
        if (commit := await self.last_commit(self.forge.repository, branch)) is None:
            raise RefusedError(Phrase.NO_REMOTE_BRANCH.code(remote=self.remote, branch=branch))
        ref, own = targets.ref_of(target), self.own
        wanted = self.remote, f"+refs/heads/{branch}:{ref}"
        async with self._fetching:
            if commit != await own.resolve(ref):
                await self._git(Phrase.FETCH_FAILED, *_FETCH, "--", *wanted)
            if leaving and (own.common_dir / "shallow").exists() and not await own.merge_base(ref, leaving):
                await self._git(Phrase.FETCH_FAILED, *_FETCH, "--unshallow", "--", *wanted)
        return target

    async def fetch(self, repository: Repository, branch: str) -> str | None:
        """Get a branch's commits, and return its last; None if there is no such branch."""
        commit = await self.last_commit(repository, branch)
        async with self._fetching:
            if commit and not await self.own.resolve(f"{commit}^{{commit}}"):
                way = await self._way_to(repository)
                await self._git(Phrase.FETCH_FAILED, *_FETCH, "--", way, f"refs/heads/{branch}")
        return commit

    async def last_commit(self, repository: Repository, branch: str) -> str | None:
        if (await self.own.run("check-ref-format", f"refs/heads/{branch}")).exit_code:
            return None
        return (await self._branches(repository, branch)).get(branch)

    async def free_branch(self, stem: str) -> str:
        taken = {name.casefold() for name in await self._branches(self.source, f"{stem}*")}
        candidates = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        return next(name for name in candidates if name.casefold() not in taken)

    async def push(self, repository: Repository, branch: str, commit: str) -> None:
        """Move a branch forward to the commit, never by force. No hook runs."""
        way = await self._way_to(repository)
        if await remotes.uses_lfs(self.own):
            await self._git(Phrase.PUSH_FAILED, "lfs", "push", way, commit)
        options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
        await self._git(Phrase.PUSH_FAILED, "push", *options, "--", way, f"{commit}:refs/heads/{branch}")

    async def _branches(self, repository: Repository, pattern: str) -> dict[str, str]:
        listing = await self._git(
            Phrase.FETCH_FAILED, "ls-remote", "--", await self._way_to(repository), f"refs/heads/{pattern}"
        )
        found = (line.partition("\trefs/heads/") for line in listing.splitlines())
        return {branch: commit for commit, _, branch in found}

    async def _way_to(self, repository: Repository) -> str:
        """Return the remote or the address that leads to a repository on the forge."""
        if repository.is_same(self.forge.repository):
            return self.remote
        if repository.is_same(self.source):
            return self._source_remote
        address = next(filter(remote_address, await remotes.addresses_of(self.own, self.remote)))
        return of_other_repository(address, repository)

    async def _git(self, failure: Phrase, *arguments: str) -> str:
        """Run git with the user's own sign-in or, if the forge wants one that git does not have, with our token."""
        git = self.own.without_hooks().with_settings(*_GIVES_UP).with_variables(**_UNATTENDED)
        result = await git.run(*arguments)
        if result.exit_code and _WANTS_SIGN_IN.search(result.errors):
            result = await git.with_variables(**await self._token_variables()).run(*arguments)
        if result.exit_code == 0:
            return result.output.decode(errors="replace")
        words, host = result.errors[-_OUTPUT_CHARS:], self.forge.api.host
        if _OFFLINE.search(words):
            raise ForgeError(Trouble.OFFLINE, Phrase.FORGE_OFFLINE.code(words, host=host))
        raise ForgeError(Trouble.REFUSED, failure.code(words))

    async def _token_variables(self) -> dict[str, str]:
        """Return variables that add the token to requests for the forge's own address alone, and on no command line."""
        pair = base64.b64encode(f"x-access-token:{await self.forge.api.token()}".encode()).decode()
        settings = {
            f"http.{self.forge.repository.forge_url}/.extraHeader": f"Authorization: Basic {pair}",
            "http.followRedirects": "false",  # git would go on sending it to the new address
        }
        first = int(self.own.env.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
        for number, (key, value) in enumerate(settings.items(), first):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return variables


class Routes:
    """Finds workspaces' forges from their remotes."""

    def __init__(self, workplaces: Workplaces, accounts: ForgeAccounts) -> None:
        self.accounts = accounts
        self._workplaces = workplaces
        self._fetching: dict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)  # or two would fail on a ref's lock

    async def of(self, workspace_id: WorkspaceId, branch: str | None, remote: str | None = None) -> Route:
        """Return the route for pull requests into that branch, or refuse. It has the variables last offered there."""
        user, client = await self._workplaces.of_user(workspace_id), self._workplaces.client_of(workspace_id)
        own = await Checkout.at(user.folder, user.env)
        if (remote := remote or await remotes.base_remote(own, branch or "")) is None:
            raise RefusedError(Phrase.NO_REMOTE.code())
        if (repository := await self._repository(own, remote, client, user.folder)) is None:
            raise RefusedError(Phrase.NO_FORGE.code(remote=remote))
        forge = await self.accounts.forge_of(repository, client, user.folder)
        for name in await remotes.source_remotes(own, branch or "", remote):
            source = repository if name == remote else await self._repository(own, name, client, user.folder)
            if source and source.forge_url == repository.forge_url:
                break
        assert source is not None  # the last is `remote` itself
        return Route(own, remote, forge, source, name, self._fetching[own.common_dir])

    async def forge_of(self, workspace_id: WorkspaceId, repository: Repository, folder: str) -> Forge:
        return await self.accounts.forge_of(repository, self._workplaces.client_of(workspace_id), folder)

    async def _repository(self, own: Checkout, remote: str, client: ClientEnv | None, folder: str) -> Repository | None:
        for address in filter(None, map(remote_address, dict.fromkeys(await remotes.addresses_of(own, remote)))):
            if repository := await self.accounts.repository_at(address, client, folder):
                return repository
        return None
