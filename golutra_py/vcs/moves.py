"""Changes the files and the branch of a worktree of ours. The user's own checkout never passes through here."""

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs import fast_forward
from golutra_py.vcs.belongings import Belongings
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.contents import Contents
from golutra_py.vcs.diffs import printable
from golutra_py.vcs.filling import noticing_edits

# Each of these overrides a setting that would commit the merge, or resolve it unseen.
_FETCH_FROM_USERS_COPY = (
    'git -c protocol.file.allow=always fetch "$GOLUTRA_MODULES/$name" "+refs/remotes/*:refs/remotes/*" "$sha1" || true'
)
_PLAIN_MERGE = ("--no-ff", "--no-commit", "--no-squash", "--no-verify-signatures", "--no-rerere-autoupdate")


async def require_room(worktree: Checkout, contents: Contents, tree: str, belongings: Belongings) -> None:
    """Refuse if files that git has no copy of stand where the tree has its own. What the set-up brought gives way."""
    blocking = await fast_forward.files_in_place_of_new(worktree, contents.tree, tree) - belongings.brought.keys()
    if blocking:
        names = "\n".join(sorted(map(printable, blocking)))
        raise RefusedError(Phrase.IGNORED_IN_THE_WAY.code(names, folder=worktree.root))


async def move(worktree: Checkout, contents: Contents, tree: str, head: str) -> None:
    """Turn the files from `contents` into `tree`, and put the branch at `head`. Other belongings stay."""
    quiet, stay_staged = noticing_edits(worktree).without_hooks(), []
    await quiet.git("read-tree", "--reset", contents.tree)
    await quiet.git("read-tree", "--reset", "-u", "--no-recurse-submodules", contents.tree, tree)
    if uncommitted := await quiet.changed_between(head, tree):
        # Nothing would find these again: ignored files that were added by force, and submodules.
        ignored = set(await quiet.paths("ls-files", "--cached", "--ignored", "--exclude-standard"))
        stay_staged = [path for path in uncommitted if path in ignored or quiet.is_nested_repository(path)]
    await quiet.git("reset", "--quiet", head)
    await quiet.git_on(stay_staged, "reset", "--quiet", tree)
    await _update_submodules(quiet, contents.tree, tree)


async def leave_conflicts(worktree: Checkout, contents: Contents, theirs: str, title: str) -> None:
    """Merge a commit into a worktree that has all its work committed, so that it stands as after `git merge`."""
    quiet = noticing_edits(worktree).without_hooks()
    tree, _ = await quiet.merge_trees("HEAD", theirs)
    in_the_way = set(contents.left_out).intersection(await quiet.changed_between(contents.tree, tree))
    for path in in_the_way:
        (quiet.root / path).unlink(missing_ok=True)  # git takes a missing file for an unchanged one
    merged = await quiet.run("merge", *_PLAIN_MERGE, "--no-autostash", "-m", title, theirs)
    if not quiet.is_merging:
        merged.require()
    await _update_submodules(quiet, contents.tree, tree)


async def _update_submodules(worktree: Checkout, old: str, new: str) -> None:
    changed = await worktree.changed_between(old, new)
    if ".gitmodules" in changed or any(map(worktree.is_nested_repository, changed)):
        # In a sandbox git has no sign-in, and cannot note a new submodule in the repository's settings.
        if worktree.sandbox:
            users = worktree.with_variables(GOLUTRA_MODULES=str(worktree.common_dir / "modules"))
            await users.run("submodule", "foreach", _FETCH_FROM_USERS_COPY)
        updated = await worktree.run("submodule", "update", *["--init"] * (not worktree.sandbox), "--recursive")
        if not worktree.sandbox:
            updated.require()
