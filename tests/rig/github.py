"""A stand-in for GitHub Enterprise on loopback, with real repositories. A test plays all its other users."""

import itertools
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from tests.merging.project import Tree
from tests.rig.github_server import TOKEN, Server, route

REPOSITORY = "/repos/{owner}/{repo}"
PERMISSIONS = {"ann": "admin", "acme": "admin", "wes": "write", "rita": "read"}  # and all others are strangers


def user(name):
    return {"login": name, "type": "Bot" if name.endswith("[bot]") else "User"}


def written_by(name):
    return {"user": user(name), "author_association": "MEMBER" if name in PERMISSIONS else "NONE"}


class GitHub:
    """It has `acme/shop`, which is the project's `origin`. The user is ann, and `gh` is signed in as her."""

    def __init__(self, project, folder):
        self.project, self.folder = project, folder
        self.server = Server(self, folder, project.env)
        self.url = self.server.url
        self.issues, self.pulls, self.logs = {}, {}, {}
        self.comments, self.reviews, self.line_comments, self.runs, self.statuses = (
            defaultdict(list) for _ in range(5)
        )
        self._ids, self._changes = itertools.count(1000), defaultdict(int)
        self.bare = self.fork("acme")
        project.git("remote", "add", "origin", f"{self.url}/acme/shop.git")
        hosts = f'"{self.url.removeprefix("http://")}":\n  oauth_token: {TOKEN}\n  user: ann\n'
        Tree(project.env["HOME"], {}).write(".config/gh/hosts.yml", hosts)

    def close(self):
        self.server.shutdown()
        self.server.server_close()
        assert self.server.mistakes == []

    def fork(self, owner):
        self.project.git("clone", "--quiet", "--bare", "--single-branch", ".", str(self.folder / owner / "shop.git"))
        return self.repository(owner)

    def repository(self, owner):
        return Tree(self.folder / owner / "shop.git", self.project.env)

    def clone(self, branch="main", owner="acme"):
        """Return a colleague's checkout of that branch."""
        root = self.folder / f"clone-{next(self._ids)}"
        self.project.git("clone", "--quiet", "--branch", branch, str(self.repository(owner).root), str(root))
        return Tree(root, self.project.env)

    def commit(self, branch="main", message="By a colleague", **files):
        """Have a colleague push a commit."""
        clone = self.clone(branch)
        clone.commit(message, **files)
        clone.git("push", "--quiet")
        return clone.head

    def add_issue(self, title, body="", by="wes"):
        number = len(self.issues) + 1
        address = f"{self.url}/acme/shop/issues/{number}"
        self.issues[number] = {"number": number, "title": title, "body": body, "html_url": address, **written_by(by)}
        return number

    def add_pull(self, title, head, base="main", body="", by="wes"):
        number, (owner, _, branch) = self.add_issue(title, body, by), head.rpartition(":")
        self.issues[number] |= {"html_url": f"{self.url}/acme/shop/pull/{number}", "pull_request": {}}
        self.pulls[number] = {"owner": owner or "acme", "branch": branch, "base": base, "state": "open", "merge": None}
        self.head(number)
        return number

    def head(self, number):
        pull = self.pulls[number]
        if pull["state"] == "open":
            found = self.repository(pull["owner"]).git("rev-parse", "-q", "--verify", pull["branch"], check=False)
            if found and found != pull.get("commit"):
                self.bare.git(
                    "fetch", "--quiet", str(self.repository(pull["owner"]).root), f"+{found}:refs/pull/{number}/head"
                )
                pull["commit"] = found
        return pull["commit"]

    def _entry(self, number, by, text):
        self._changes[number] += 1
        moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=(entry_id := next(self._ids)))
        return {"id": entry_id, "body": text, **written_by(by)}, moment.isoformat()

    def comment(self, number, text, by="wes"):
        entry, moment = self._entry(number, by, text)
        self.comments[number].append(entry | {"created_at": moment})

    def review(self, number, text="", state="COMMENTED", by="wes", lines=()):
        """`lines` has a path, a line and a text for each comment."""
        (review, moment), commit = self._entry(number, by, text), self.head(number)
        submitted = {} if state == "PENDING" else {"submitted_at": moment}
        self.reviews[number].append(review | submitted | {"state": state, "commit_id": commit})
        for path, line, words in lines:
            entry, moment = self._entry(number, by, words)
            spot = {"path": path, "original_line": line, "side": "RIGHT", "original_commit_id": commit}
            self.line_comments[number].append(
                entry | spot | {"created_at": moment, "pull_request_review_id": review["id"]}
            )

    def run(self, number, conclusion, log="", name="tests"):
        """Give the pull request's last commit a run of GitHub Actions."""
        self.logs[run_id := next(self._ids)], commit = log, self.head(number)
        facts = {"id": run_id, "name": name, "conclusion": conclusion, "app": {"slug": "github-actions"}}
        self.runs[commit] = [*(one for one in self.runs[commit] if one["name"] != name), facts]

    def merge(self, number):
        """Squash it, and delete its branch."""
        pull, head = self.pulls[number], self.head(number)
        tree = self.bare.git("merge-tree", "--write-tree", pull["base"], head)
        commit = self.bare.git("commit-tree", tree, "-p", pull["base"], "-m", self.issues[number]["title"])
        self.bare.git("update-ref", f"refs/heads/{pull['base']}", commit)
        pull |= {"state": "closed", "merge": commit}
        self.repository(pull["owner"]).git("branch", "-D", pull["branch"])
        return commit

    def _described(self, number, *, whole):
        pull, issue, head = self.pulls[number], self.issues[number], self.head(number)
        base = self.bare.git("rev-parse", pull["base"])
        facts = {
            name: issue[name] for name in ("number", "title", "body", "html_url", "user", "author_association")
        } | {
            "state": pull["state"],
            "merged_at": pull["merge"] and "2026-01-02T00:00:00Z",
            "merge_commit_sha": pull["merge"] or "0" * 40,  # of its trial merge
            "head": {"ref": pull["branch"], "sha": head, "repo": {"name": "shop", "owner": {"login": pull["owner"]}}},
            "base": {"ref": pull["base"], "sha": base},
        }
        is_clean = "\n" not in self.bare.git("merge-tree", "--write-tree", base, head, check=False)
        return facts | ({"mergeable": is_clean, "comments": self._changes[number]} if whole else {})

    @route("GET", "/user")
    def get_user(self):
        return 200, {"login": "ann", "user_view_type": "private"}

    @route("GET", REPOSITORY)
    def get_repository(self, owner, repo):
        return 200, {"default_branch": "main"}

    @route("GET", REPOSITORY + "/collaborators/{username}/permission")
    def get_permission(self, owner, repo, name):
        return 200, {"permission": PERMISSIONS.get(name, "read")}

    @route("GET", REPOSITORY + "/issues")
    def list_issues(self, owner, repo, state):
        return 200, [*reversed(self.issues.values())]

    @route("GET", REPOSITORY + "/issues/{issue_number}")
    def get_issue(self, owner, repo, number):
        return (200, self.issues[int(number)]) if int(number) in self.issues else (404, {"message": "Not Found"})

    @route("GET", REPOSITORY + "/issues/{issue_number}/comments")
    def list_comments(self, owner, repo, number):
        return 200, self.comments[int(number)]

    @route("GET", REPOSITORY + "/pulls")
    def list_pulls(self, owner, repo, state, head):
        numbers = [number for number, pull in self.pulls.items() if f"{pull['owner']}:{pull['branch']}" == head]
        return 200, [self._described(number, whole=False) for number in numbers]

    @route("POST", REPOSITORY + "/pulls")
    def create_pull(self, owner, repo, title, head, base, body):
        assert owner == "acme"
        return 201, self._described(self.add_pull(title, head, base, body, by="ann"), whole=True)

    @route("GET", REPOSITORY + "/pulls/{pull_number}")
    def get_pull(self, owner, repo, number):
        return 200, self._described(int(number), whole=True)

    @route("GET", REPOSITORY + "/pulls/{pull_number}/reviews")
    def list_reviews(self, owner, repo, number):
        return 200, self.reviews[int(number)]

    @route("GET", REPOSITORY + "/pulls/{pull_number}/comments")
    def list_line_comments(self, owner, repo, number):
        return 200, self.line_comments[int(number)]

    @route("GET", REPOSITORY + "/commits/{ref}/status")
    def get_status(self, owner, repo, commit):
        return 200, {"statuses": self.statuses[commit]}

    @route("GET", REPOSITORY + "/commits/{ref}/check-runs")
    def list_runs(self, owner, repo, commit):
        return 200, {"check_runs": self.runs[commit]}

    @route("GET", REPOSITORY + "/actions/jobs/{job_id}/logs")
    def get_log(self, owner, repo, job):
        return 302, job
