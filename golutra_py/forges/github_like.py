"""The part of GitHub's API that Gitea and Forgejo have too."""

import re
from typing import Any
from urllib.parse import quote, urljoin

from golutra_py.forges.api import ForgeError, Trouble
from golutra_py.forges.forge import Author, Forge, Issue, Post, Proposal
from golutra_py.protocol.pull_requests import CheckState, ForgeComment, IssueSummary, RemoteCheck, Repository, Review

Json = dict[str, Any]

_CHECK_STATES: dict[str, CheckState] = {"pending": "pending", "failure": "failed", "error": "failed"}
_GHOST = "ghost"  # a deleted account


class GitHubLike(Forge):
    """The requests that both kinds answer alike."""

    page_size: dict[str, Any]

    def at(self, *parts: str | int) -> str:
        """Return the path of something in the repository."""
        whole = ("repos", self.repository.owner, self.repository.name, *parts)
        return "".join(f"/{quote(str(part), safe='')}" for part in whole)

    def author(self, entry: Json) -> Author:
        return Author((entry.get("user") or {}).get("login") or _GHOST)

    def is_bot(self, entry: Json) -> bool:
        return bool(re.search(r"(\[bot\]|[-_]bot)$", self.author(entry).name, re.IGNORECASE))

    async def own_name(self) -> str:
        return str((await self.api.get("/user"))["login"])

    async def permission(self, author: Author) -> bool | None:
        """Say whether they can write; None if our account may not ask that."""
        try:
            answer = await self.api.get(self.at("collaborators", author.name, "permission"))
        except ForgeError as error:
            if error.trouble not in (Trouble.MISSING, Trouble.REFUSED):
                raise
            return None
        return answer["permission"] in ("write", "admin", "owner")

    async def default_branch(self) -> str:
        return str((await self.api.get(self.at()))["default_branch"])

    async def open_issues(self) -> list[IssueSummary]:
        return [
            IssueSummary(
                number=one.number, title=one.title, author=one.author.name, is_pull_request=one.is_pull_request
            )
            for one in map(self._issue, await self.api.get(self.at("issues"), state="open", **self.page_size))
        ]

    async def issue(self, number: int) -> Issue:
        return self._issue(await self.api.get(self.at("issues", number)))

    async def comments(self, number: int) -> list[Post]:
        entries = await self.api.pages(self.at("issues", number, "comments"), **self.page_size)
        return [self.post("comment", one, one["created_at"]) for one in entries if one.get("body")]

    async def proposal(self, number: int) -> Proposal:
        return self.as_proposal(await self.api.get(self.at("pulls", number)))

    async def propose(self, source: Repository, branch: str, base: str, title: str, body: str) -> Proposal:
        head = branch if source.is_same(self.repository) else f"{source.owner}:{branch}"
        return self.as_proposal(await self.api.post(self.at("pulls"), head=head, base=base, title=title, body=body))

    async def statuses(self, commit: str) -> list[RemoteCheck]:
        return [
            RemoteCheck(
                name=one["context"],
                state=_CHECK_STATES.get(one.get("state") or one["status"], "passed"),
                commit=commit,
                summary=one.get("description") or "",
                url=self.page(one.get("target_url")),
            )
            for one in await self.api.pages(self.at("commits", commit, "status"), "statuses", **self.page_size)
        ]

    async def job_log(self, job: int) -> str:
        try:
            return await self.api.end_of_text(self.at("actions", "jobs", job, "logs"))
        except ForgeError as error:
            if error.trouble is Trouble.RATE_LIMIT:
                raise
            return ""  # it has expired, or its store cannot be reached from here

    def page(self, address: str | None) -> str | None:
        """Return an address in full, if it is that of a web page."""
        if address and re.fullmatch(r"(https?:/)?/[\x21-\x5a\x5e-\x7e]+", address):
            return urljoin(self.repository.forge_url, address)
        return None

    def post(self, kind: str, entry: Json, created_at: str, *, approves: bool = False, **about: Any) -> Post:
        author = self.author(entry)
        facts = {"key": f"{kind}-{entry['id']}", "author": author.name, "is_from_bot": self.is_bot(entry)}
        comment = ForgeComment.model_validate(facts | {"text": entry["body"], "created_at": created_at} | about)
        return Post(author, comment, approves)

    def from_reviews(self, entries: list[Json], asks_for_changes: str) -> tuple[list[Review], list[Post]]:
        """Return the verdicts and the texts of submitted reviews."""
        verdicts: dict[str, Review] = {}
        for one in entries:
            name = self.author(one).name
            if one["state"] == "DISMISSED" or one.get("dismissed"):
                verdicts.pop(name, None)
            elif one["state"] in ("APPROVED", asks_for_changes):
                verdicts[name] = Review(
                    author=name,
                    verdict="approved" if one["state"] == "APPROVED" else "changes_requested",
                    commit=one.get("commit_id") or None,
                )
        return list(verdicts.values()), [
            self.post(
                "review", one, one["submitted_at"], approves=one["state"] == "APPROVED", commit=one.get("commit_id")
            )
            for one in entries
            if one.get("body")
        ]

    def as_proposal(self, entry: Json) -> Proposal:
        head, is_merged = entry["head"], bool(entry.get("merged") or entry.get("merged_at"))
        source = head.get("repo")
        return Proposal(
            number=entry["number"],
            url=self.page(entry["html_url"]) or self.repository.forge_url,
            state="merged" if is_merged else "open" if entry["state"] == "open" else "closed",
            author=self.author(entry),
            base=entry["base"]["ref"],
            base_commit=entry["base"]["sha"],
            branch=head["ref"],
            source=source and Repository(self.repository.forge_url, source["owner"]["login"], source["name"]),
            commit=head["sha"],
            has_conflicts=entry.get("mergeable") is False,
            merge_commit=entry.get("merge_commit_sha") if is_merged else None,
            stamp=" ".join(str(entry.get(name)) for name in ("updated_at", "comments", "review_comments")),
        )

    def _issue(self, entry: Json) -> Issue:
        return Issue(
            number=entry["number"],
            url=self.page(entry["html_url"]) or self.repository.forge_url,
            title=entry["title"],
            body=entry.get("body") or "",
            author=self.author(entry),
            is_pull_request=bool(entry.get("pull_request")),
        )
