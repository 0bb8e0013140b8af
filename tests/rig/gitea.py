"""A real Gitea on loopback, with the repository `acme/shop`. ann and wes can write to it, and sam cannot."""

import base64
import json
import socket
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

from tests.rig.world import wait_for

PROGRAM = Path(__file__).parents[2] / ".tools/gitea/bin/gitea"
PASSWORD = "not-a-secret-1"
_SETTINGS = """
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
"""
_http = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Gitea:
    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        folder.mkdir()
        (folder / "app.ini").write_text(_SETTINGS.format(port=port))
        self._command = [PROGRAM, "--work-path", folder, "--config", folder / "app.ini"]
        self._env = {"HOME": str(folder), "PATH": "/usr/bin:/bin", "USER": "git"}

    def __enter__(self):
        self._administer("migrate")
        self._administer(
            *("admin", "user", "create", "--username=acme", f"--password={PASSWORD}", "--email=acme@example.com"),
            *("--admin", "--must-change-password=false"),
        )
        self.start()
        self.call("POST", "/user/repos", "acme", name="shop", default_branch="main")
        for name in ("ann", "wes", "sam"):
            account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
            self.call("POST", "/admin/users", "acme", **account, must_change_password=False)
        for name in ("ann", "wes"):
            self.shop("PUT", f"/collaborators/{name}", "acme", permission="write")
        scopes = ["read:user", "read:issue", "write:repository"]
        self.token = self.call("POST", "/users/ann/tokens", "ann", name="golutra", scopes=scopes)["sha1"]
        return self

    def __exit__(self, *_):
        self.kill()

    def _administer(self, *arguments):
        subprocess.run([*self._command, *arguments], env=self._env, check=True, capture_output=True)

    def start(self):
        with (self.folder / "output.log").open("ab") as log:
            self._process = subprocess.Popen([*self._command, "web"], env=self._env, stdout=log, stderr=log)
        wait_for(lambda: self.tries("GET", "/version"), (self.folder / "output.log").read_text)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def call(self, method, path, by="wes", **body):
        pair = base64.b64encode(f"{by}:{PASSWORD}".encode()).decode()
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Basic {pair}"} if path != "/version" else {}
        )
        request = urllib.request.Request(
            f"{self.url}/api/v1{path}", json.dumps(body).encode() if body else None, headers, method=method
        )
        with _http.open(request, timeout=60) as answer:
            return json.loads(answer.read() or "true")

    def tries(self, method, path, **body):
        """Return the answer, or None if Gitea is not ready for this yet."""
        try:
            return self.call(method, path, **body)
        except urllib.error.HTTPError as error:
            error.close()
        except OSError:
            pass
        return None

    def shop(self, method, path, by="wes", **body):
        return self.call(method, f"/repos/acme/shop{path}", by, **body)

    def take(self, project):
        """Make it the project's `origin`. The user's git has no sign-in for it."""
        project.git("push", "--quiet", self.url.replace("://", f"://wes:{PASSWORD}@") + "/acme/shop.git", "main")
        project.git("remote", "add", "origin", f"{self.url}/acme/shop.git")

    def head(self, number):
        return self.shop("GET", f"/pulls/{number}")["head"]["sha"]

    def status(self, number, state, description=""):
        self.shop("POST", f"/statuses/{self.head(number)}", context="ci", state=state, description=description)

    def review(self, number, path, line, text, by="wes"):
        comments = [{"path": path, "new_position": line, "body": text}]
        self.shop(
            "POST", f"/pulls/{number}/reviews", by, event="COMMENT", commit_id=self.head(number), comments=comments
        )

    def merge(self, number):
        """Squash it once Gitea has found out that it can, and delete its branch."""
        path = f"/repos/acme/shop/pulls/{number}/merge"
        wait_for(lambda: self.tries("POST", path, Do="squash", delete_branch_after_merge=True), "the merge")
