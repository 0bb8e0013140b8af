"""Adds the tasks that begin on a forge: at an issue, a pull request or a branch, or at the remote's target."""

from dataclasses import dataclass, field, replace

from golutra_py.board import forge_wording
from golutra_py.board.planning import Planning
from golutra_py.board.polling import note_proposal, with_states
from golutra_py.board.workshop import Workshop
from golutra_py.forges.addresses import issue_number
from golutra_py.forges.forge import Issue, Post, Proposal
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.pull_requests import CommentState, Source
from golutra_py.protocol.tasks import MAX_BODY_CHARS, MAX_TITLE_CHARS, AddTask, TaskSpec
from golutra_py.storage.tasks import StoredTask
from golutra_py.vcs import targets
from golutra_py.work.routes import Route

_SPARE_CHARS = 1000  # for our own words
_PATCH_CHARS = 500_000


@dataclass(frozen=True)
class _Start:
    """What a task gets from where it begins."""

    spec: TaskSpec
    target: str
    source: Source | None = None
    proposal: Proposal | None = None  # that it carries on
    posts: list[tuple[Post, CommentState]] = field(default_factory=list)


class Sources:
    def __init__(self, workshop: Workshop, planning: Planning) -> None:
        self._workshop = workshop
        self._store = workshop.store
        self._planning = planning

    async def add(self, request: AddTask, spec: TaskSpec) -> StoredTask:
        """Add a task. One with the words or the code of someone who has no write access is held for the user."""
        route = await self._workshop.routes.of(request.workspace_id, request.target)
        start = await (_from_issue if request.issue else _from_branch)(route, request, spec)
        if not await route.own.resolve(targets.ref_of(targets.on_remote(route.remote, start.target))):
            await route.fetch_base(start.target)  # its agent's worktree is made from that
        with self._store.transaction():
            if known := self._store.tasks.with_key(request.key):
                return known
            is_strangers = bool(start.source and start.source.strangers)
            task = self._planning.add(
                *(request.workspace_id, start.spec, request.key),
                target=start.target,
                remote=route.remote,
                source=start.source,
                unconfirmed=is_strangers,
            )
            if is_strangers:
                self._workshop.transitions.let_go(task)
            if start.proposal:
                self._carry_on(task, route, start.proposal, start.posts)
        return task

    def _carry_on(
        self, task: StoredTask, route: Route, proposal: Proposal, posts: list[tuple[Post, CommentState]]
    ) -> None:
        table = self._store.pull_requests
        table.require_unfollowed(proposal.url, task.id)
        assert proposal.source is not None
        table.add(task.id, route.forge.repository, proposal.source, proposal.branch, taken=proposal.commit)
        note_proposal(self._store, task.id, proposal)
        for post, state in posts:
            table.add_comment(task.id, post.comment, state)
        self._store.tasks.announce(task.id)

    async def strangers_code(self, task: StoredTask) -> str:
        """Return the patch that a task would start from, if that is a stranger's."""
        if not (task.source and task.source.has_strangers_code and task.source.commit and task.target):
            return ""
        own = (await self._workshop.routes.of(task.workspace_id, task.target, task.remote)).own
        base = await own.merge_base(targets.ref_of(targets.on_remote(task.remote, task.target)), task.source.commit)
        options = ("-r", "-M", "--stat", "--patch", "--no-ext-diff", "--no-textconv")
        patch = (await own.run("diff-tree", *options, base, task.source.commit)).require().decode(errors="replace")
        return patch if len(patch) <= _PATCH_CHARS else f"{patch[:_PATCH_CHARS]}\n[The rest is at {task.source.url}]"


async def _from_branch(route: Route, request: AddTask, spec: TaskSpec) -> _Start:
    """Start from the branch that is named, as the remote or else the user has it; or from the target alone."""
    users = None if request.branch else await targets.present_branch(route.own)
    target = request.target or users or await route.forge.default_branch()
    if request.branch is None:
        return _Start(spec, target)
    for repository in dict.fromkeys([route.source, route.forge.repository]):
        if commit := await route.fetch(repository, request.branch):
            found = [one for one in await route.forge.proposals_from(repository, request.branch) if one.state == "open"]
            if found:
                return await _from_issue(route, request.model_copy(update={"issue": str(found[0].number)}), spec)
            return _Start(spec, target, Source(commit=commit))
    try:
        return _Start(spec, target, Source(commit=await targets.tip_of(route.own, request.branch)))
    except NotFoundError:
        raise NotFoundError(Phrase.NO_REMOTE_BRANCH.code(remote=route.remote, branch=request.branch)) from None


async def _from_issue(route: Route, request: AddTask, spec: TaskSpec) -> _Start:
    forge = route.forge
    issue = await forge.issue(issue_number(request.issue, forge.repository))
    posts = (await forge.posts(issue.number))[1] if issue.is_pull_request else await forge.comments(issue.number)
    body, included = _body(spec.body, issue, posts)
    states = await with_states(forge, included)
    is_trusted = issue.author.name == await forge.own_name() or await forge.can_write(issue.author)
    strangers = [issue.author.name] * (not is_trusted)
    strangers += [post.author.name for post, state in states if state is CommentState.WAITING]
    spec = spec.model_copy(update={"title": spec.title or issue.title[:MAX_TITLE_CHARS], "body": body})
    source = Source(url=issue.url, strangers=list(dict.fromkeys(strangers)))
    if not issue.is_pull_request:
        target = request.target or await forge.default_branch()
        return _Start(spec, target, source.model_copy(update={"issue": issue.number}))
    proposal = await forge.proposal(issue.number)
    commit = (
        await route.fetch(proposal.source, proposal.branch) if proposal.source and proposal.state == "open" else None
    )
    if not (commit and proposal.source):
        raise RefusedError(Phrase.PULL_REQUEST_HAS_ENDED.code(number=issue.number))
    await route.fetch_base(proposal.base, commit)
    owner = replace(issue.author, name=proposal.source.owner, is_vouched_for=False)
    is_foreign = not (proposal.source.is_same(forge.repository) or proposal.source.is_same(route.source))
    is_foreign = is_foreign and not await forge.can_write(owner)
    strangers = list(dict.fromkeys([*source.strangers, *[owner.name] * is_foreign]))
    source = source.model_copy(update={"commit": commit, "strangers": strangers, "has_strangers_code": is_foreign})
    known = [(post, CommentState.SENT if post in included else CommentState.QUIET) for post in posts]
    return _Start(spec, proposal.base, source, replace(proposal, commit=commit), known)


def _body(users_words: str, issue: Issue, posts: list[Post]) -> tuple[str, list[Post]]:
    """Return a task's body and the comments that are in it: the latest ones, as far as there is room."""
    room = MAX_BODY_CHARS - len(users_words) - _SPARE_CHARS
    opening = forge_wording.opening(issue, max(room * 2 // 3, 0))
    room -= len(opening)
    worded: list[str] = []
    for post in reversed(posts):
        if (room := room - len(text := forge_wording.comment(post.comment)) - 2) < 0:
            break
        worded.insert(0, text)
    left_out = len(posts) - len(worded)
    note = f"Earlier comments that are left out here: {left_out}." * bool(left_out)
    return "\n\n".join(filter(None, [users_words, opening, note, *worded]))[:MAX_BODY_CHARS], posts[left_out:]
