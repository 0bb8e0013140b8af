"""Gitea, and Forgejo, which has its API."""

import re
from dataclasses import replace

from golutra_py.forges.api import ForgeError, Trouble
from golutra_py.forges.forge import Author, Post, Proposal
from golutra_py.forges.github_like import GitHubLike, Json
from golutra_py.protocol.pull_requests import RemoteCheck, Repository, Review

_ACTIONS_USER = -2
_WRITES = ("write", "admin", "owner")


class Gitea(GitHubLike):
    page_size = {"limit": 50}  # noqa: RUF012

    @staticmethod
    def api_root(forge_url: str) -> str:
        return f"{forge_url}/api/v1"

    def author(self, entry: Json) -> Author:
        return replace(super().author(entry), is_vouched_for=bool(entry.get("official")) or _is_actions(entry))

    def is_bot(self, entry: Json) -> bool:
        return _is_actions(entry) or super().is_bot(entry)

    async def can_write(self, author: Author) -> bool:
        if author.is_vouched_for or author.name.lower() == self.repository.owner.lower():
            return True
        if (known := await self.permission(author)) is not None:
            return known
        # Only an administrator may ask that. Assignees can write, unless an organisation's teams add readers to them.
        if (teams := await self._teams()) is None:
            return any(one["login"] == author.name for one in await self.api.get(self.at("assignees")))
        writing = [one["id"] for one in teams if (one.get("units_map") or {}).get("repo.code") in _WRITES]
        return any([await self._is_in_team(author, team) for team in writing])

    async def _teams(self) -> list[Json] | None:
        """Return the repository's teams; None if a person owns it."""
        try:
            return list(await self.api.get(self.at("teams")))
        except ForgeError as error:
            if error.trouble is not Trouble.REFUSED:
                raise
            return None if "not owned by an organization" in str(error) else []

    async def _is_in_team(self, author: Author, team: int) -> bool:
        """Say whether they are known to be. Gitea tells only the team's own members, with `read:organization`."""
        try:
            members = await self.api.pages(f"/teams/{team}/members", **self.page_size)
        except ForgeError as error:
            if error.trouble not in (Trouble.MISSING, Trouble.REFUSED):
                raise
            return False
        return any(one["login"] == author.name for one in members)

    def as_proposal(self, entry: Json) -> Proposal:
        proposal = super().as_proposal(entry)  # a draft is never `mergeable`
        return replace(proposal, has_conflicts=False, hides_conflicts=True) if entry.get("draft") else proposal

    async def proposals_from(self, source: Repository, branch: str) -> list[Proposal]:
        entries = await self.api.pages(self.at("pulls"), state="open", **self.page_size)
        entries += await self.api.get(self.at("pulls"), state="closed", sort="recentupdate", **self.page_size)
        # Once its branch is deleted, only the label has that name.
        ours = [one for one in entries if branch in (one["head"]["ref"], one["head"]["label"])]
        return [one for one in map(self.as_proposal, ours) if source.is_same(one.source)]

    async def reviews(self, number: int) -> tuple[list[Review], list[Post]]:
        reviews = await self.api.pages(self.at("pulls", number, "reviews"), **self.page_size)
        submitted = [one for one in reviews if one["state"] not in ("PENDING", "REQUEST_REVIEW")]
        verdicts, posts = self.from_reviews(submitted, "REQUEST_CHANGES")
        for review in (one for one in submitted if one["comments_count"]):
            posts += [
                self.post(
                    *("line", one | {"official": review["official"]}, review["submitted_at"]),
                    commit=review["commit_id"] or one["commit_id"],  # the comment's own is the last to change its line
                    path=one["path"],
                    line=one["position"] or one["original_position"] or None,
                    on_old_side=not one["position"],
                )
                for one in await self.api.get(self.at("pulls", number, "reviews", review["id"], "comments"))
                if one["body"]
            ]
        return verdicts, posts

    async def checks(self, commit: str) -> list[RemoteCheck]:
        return await self.statuses(commit)

    async def log(self, check: RemoteCheck) -> str:
        """Return the log of a job of Gitea Actions. Another CI's is on a host that we have no sign-in for."""
        if not (check.url and re.search(r"/actions/runs/\d+/jobs/\d+$", check.url)):
            return ""
        try:
            jobs = (await self.api.get(self.at("actions", "jobs"), status="failure", **self.page_size))["jobs"]
        except ForgeError as error:
            if error.passes:
                raise
            return ""  # an older release has no such list
        job = next((one["id"] for one in jobs or [] if one["html_url"] == check.url), None)
        return await self.job_log(job) if job else ""


def _is_actions(entry: Json) -> bool:
    return (entry.get("user") or {}).get("id") == _ACTIONS_USER
