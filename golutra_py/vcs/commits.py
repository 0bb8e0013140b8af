"""Commits as the user would: under their name, through their hooks, and signed if they sign."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs import hooks
from golutra_py.vcs.checkout import Checkout, parents_of, pathspecs
from golutra_py.vcs.git import GitResult, git

COMMITTING_PREFIX = "golutra-merge/"
_NO_PUSH = "url.not-merged-yet::.pushInsteadOf="  # a post-commit hook would publish a commit that may never land
_SHOWN_SUBJECTS = 8


class CommitRefusedError(RefusedError):
    """`git commit` failed, as a rule in a hook. The text is what it printed."""


class MessageRefusedError(CommitRefusedError):
    """The hook `commit-msg` does not take the message."""


async def as_the_user(checkout: Checkout, own: Checkout) -> Checkout:
    """Return a checkout with the identity, the key and the hooks of the user's own."""
    variables: dict[str, str] = {}
    for role in ("AUTHOR", "COMMITTER"):
        found = re.match(r"(.*) <(.*)>", (await own.run("var", f"GIT_{role}_IDENT")).output.decode(errors="replace"))
        if not found:
            raise RefusedError(Phrase.NO_GIT_IDENTITY.code())
        variables |= {f"GIT_{role}_NAME": found[1], f"GIT_{role}_EMAIL": found[2]}
    checkout, settings = await hooks.with_users_hooks(checkout, own), []
    if signs := await own.setting("commit.gpgsign", "--type=bool") == "true":
        settings += [
            f"{name}={value}" for name in ("user.signingkey", "gpg.format") if (value := await own.setting(name))
        ]
    return replace(checkout.with_variables(**variables).with_settings(*settings), signs=signs)


async def commit_through_hooks(checkout: Checkout, name: str, message: str, parent: str, *others: str) -> str:
    """Commit the index of a checkout of ours, on a branch that exists only for the hooks to see. Return the commit.

    What lay there unstaged, such as the set-up's files, stays out of it even if a hook stages everything.
    """
    branch, quiet = f"refs/heads/{COMMITTING_PREFIX}{name}", checkout.without_hooks()
    staged = await quiet.git("write-tree")
    await quiet.run("update-index", "-q", "--refresh")
    unstaged = {
        path.removesuffix("/") for path in await quiet.paths("ls-files", "--others", "--modified", "--directory")
    }
    await quiet.git("update-ref", branch, parent)
    try:
        await quiet.git("symbolic-ref", "HEAD", branch)
        signs_later = checkout.signs and (bool(others) or checkout.sandbox is not None)
        signing = "--gpg-sign" if checkout.signs and not signs_later else "--no-gpg-sign"
        options = ("--quiet", "--allow-empty", "--cleanup=whitespace", signing, "--file=-")
        with hooks.with_refs_of_its_own(checkout) as inside:
            committing = inside.with_settings("gc.auto=0", "maintenance.auto=false", _NO_PUSH)
            await _require_committed(inside, message, await committing.run("commit", *options, stdin=message.encode()))
            commit = (await inside.run("rev-parse", "--verify", "HEAD", confined=True)).require().decode().strip()
    finally:
        await quiet.git("update-ref", "--no-deref", "HEAD", parent)
        await git(checkout.env, str(checkout.common_dir), "--git-dir=.", *quiet.options, "update-ref", "-d", branch)
    added = await checkout.differences(staged, commit)
    strays = {one.path: one.old for one in added if not unstaged.isdisjoint((one.path, *parents_of(one.path)))}
    if not (others or strays or signs_later):
        return commit
    tree = await checkout.with_entries(await checkout.tree_of(commit), strays)
    return await checkout.commit_tree(tree, (await read_commit(checkout, commit))[1], parent, *others)


async def commit_files(checkout: Checkout, paths: list[str], message: str) -> str:
    """Commit these files as they are, and return the commit. Whatever else is staged stays staged."""
    untracked = [path for letters, path in await checkout.status() if letters == "??" and path in paths]
    if nested := [path for path in untracked if path.endswith("/")]:
        raise RefusedError(Phrase.NESTED_REPOSITORY.code("\n".join(nested)))
    await checkout.git_on(untracked, "add", "--intent-to-add", "--sparse")
    only = ("--only", "--pathspec-from-file=-", "--pathspec-file-nul", *["--no-gpg-sign"] * bool(checkout.sandbox))
    try:
        finished = await checkout.run("commit", "--quiet", "-m", message, *only, stdin=pathspecs(paths))
        await _require_committed(checkout, message, finished)
    except RefusedError:
        await checkout.git_on(untracked, "rm", "--quiet", "--cached", "--sparse")
        raise
    return await checkout.head()


async def sign_last(checkout: Checkout) -> str:
    """Replace the last commit, which was made in a sandbox and so without the user's key, and return the signed one."""
    head = await checkout.head()
    parents, message = (await checkout.git("rev-parse", f"{head}^@")).split(), (await read_commit(checkout, head))[1]
    signed = await checkout.commit_tree(f"{head}^{{tree}}", message, *parents)
    await checkout.without_hooks().git("update-ref", "-m", "golutra-py: sign", "HEAD", signed, head)
    return signed


async def _require_committed(checkout: Checkout, message: str, finished: GitResult) -> None:
    """Raise if git has made no commit. Its exit code does not say which hook refused, so the message is tried alone."""
    if finished.exit_code:
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "COMMIT_EDITMSG")).write_bytes(f"{message}\n".encode())
            alone = await checkout.writing(Path(folder)).run(
                "hook", "run", "--ignore-missing", "commit-msg", "--", str(file)
            )
        error, result = (MessageRefusedError, alone) if alone.exit_code else (CommitRefusedError, finished)
        raise error((result.output.decode(errors="replace") + result.errors).strip())


async def read_commit(checkout: Checkout, commit: str) -> tuple[dict[str, str], str]:
    """Return a commit's headers and its message, as they are stored."""
    head, _, message = (await checkout.git("cat-file", "commit", commit)).partition("\n\n")
    return dict(line.partition(" ")[::2] for line in head.split("\n")), f"{message}\n"


async def messages_of(checkout: Checkout, *commits: str, most: int = 200) -> list[str]:
    """Return the messages of the commits in a range, without merges, the newest first."""
    layout = ("--no-commit-header", "--encoding=UTF-8", "--format=%B%x00")
    listing = await checkout.run("rev-list", "--no-merges", "--ignore-missing", f"-{most}", *layout, *commits, "--")
    return list(filter(None, map(str.strip, listing.output.decode(errors="replace").split("\0"))))


async def recent_subjects(checkout: Checkout, commit: str) -> list[str]:
    """Return the first lines of the last commits, which show a project's style."""
    return [message.splitlines()[0][:200] for message in await messages_of(checkout, commit, most=_SHOWN_SUBJECTS)]
