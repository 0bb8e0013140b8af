"""GitHub, also as Enterprise Server and Enterprise Cloud."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from golutra_py.forges.forge import Author, Post, Proposal
from golutra_py.forges.github_like import GitHubLike, Json
from golutra_py.protocol.pull_requests import CheckState, RemoteCheck, Repository, Review

# A run that was cancelled, or that waits for someone's approval, says nothing of the code.
_CONCLUSIONS: dict[str | None, CheckState] = {
    **dict.fromkeys(("success", "neutral", "skipped"), "passed"),
    **dict.fromkeys(("failure", "timed_out"), "failed"),
}
_TIME_STAMP = re.compile(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ")
_SUMMARY_CHARS = 2000


class GitHub(GitHubLike):
    page_size = {"per_page": 100}  # noqa: RUF012

    @staticmethod
    def api_root(forge_url: str) -> str:
        host = urlsplit(forge_url).netloc
        return f"https://api.{host}" if host == "github.com" or host.endswith(".ghe.com") else f"{forge_url}/api/v3"

    def author(self, entry: Json) -> Author:
        # MEMBER and COLLABORATOR also stand for people who can only read.
        return replace(
            super().author(entry), is_vouched_for=entry.get("author_association") == "OWNER" or _is_app(entry)
        )

    def is_bot(self, entry: Json) -> bool:
        return _is_app(entry) or super().is_bot(entry)

    async def can_write(self, author: Author) -> bool:
        return author.is_vouched_for or bool(await self.permission(author))

    async def proposals_from(self, source: Repository, branch: str) -> list[Proposal]:
        entries = await self.api.get(self.at("pulls"), state="all", head=f"{source.owner}:{branch}")
        return [one for one in map(self.as_proposal, entries) if one.branch == branch]

    async def reviews(self, number: int) -> tuple[list[Review], list[Post]]:
        reviews = await self.api.pages(self.at("pulls", number, "reviews"), **self.page_size)
        submitted = [one for one in reviews if one.get("submitted_at")]
        verdicts, posts = self.from_reviews(submitted, "CHANGES_REQUESTED")
        known = {None, *(one["id"] for one in submitted)}  # one that came meanwhile is read whole the next time
        return verdicts, posts + [
            self.post(
                *("line", one, one["created_at"]),
                commit=one["original_commit_id"],
                path=one["path"],
                line=one.get("original_line"),
                on_old_side=one.get("side") == "LEFT",
            )
            for one in await self.api.pages(self.at("pulls", number, "comments"), **self.page_size)
            if one["body"] and one["pull_request_review_id"] in known
        ]

    async def checks(self, commit: str) -> list[RemoteCheck]:
        runs = await self.api.pages(self.at("commits", commit, "check-runs"), "check_runs", **self.page_size)
        return await self.statuses(commit) + [
            RemoteCheck(
                name=one["name"],
                state=_CONCLUSIONS.get(one["conclusion"], "pending"),
                commit=commit,
                summary="\n".join(filter(None, map(one["output"].get, ("title", "summary", "text"))))[:_SUMMARY_CHARS],
                url=self.page(one["html_url"]),
                job=one["id"] if (one["app"] or {}).get("slug") == "github-actions" else None,
            )
            for one in runs
        ]

    async def log(self, check: RemoteCheck) -> str:
        text = _TIME_STAMP.sub("", await self.job_log(check.job)) if check.job else ""
        before, mark, after = text.rpartition("##[error]")  # what follows the last error is the runner's cleaning up
        return before + after.partition("\n")[0] if mark else text


def _is_app(entry: Json) -> bool:
    return (entry.get("user") or {}).get("type") == "Bot"
