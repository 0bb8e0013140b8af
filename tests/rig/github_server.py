"""The HTTP side of the stand-in for GitHub: tokens, ETags, pages, bad days, and git's own protocol."""

import base64
import hashlib
import json
import subprocess
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.rig.github_description import Operation

TOKEN = "ghp_standInToken0123456789"
ROUTES = []


def route(method, template):
    def register(function):
        ROUTES.append((method, template, function))
        return function

    return register


class Server(ThreadingHTTPServer):
    """`state` has the routes' functions. `fault(method, path)` may return a status with its headers, or "drop"."""

    def __init__(self, state, folder, env):
        super().__init__(("127.0.0.1", 0), Handler)
        self.state, self.folder, self.env = state, folder, env
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.operations = [(Operation(method, template), function) for method, template, function in ROUTES]
        self.token, self.fault, self.after = TOKEN, lambda method, path: None, lambda method, path: None
        self.requests = []  # of the API: method, path and status
        self.mistakes = []  # requests and answers that the description does not allow
        self.tokens_seen_by_store = []  # another host, which serves the logs
        self.remaining = 5000
        self.answers = {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def counted(self):
        """The requests that GitHub would take from the user's quota."""
        return [one for one in self.requests if one[2] != 304]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        address, server = urlsplit(self.path), self.server
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        if (fault := server.fault(self.command, address.path)) == "drop":
            return
        try:
            if fault:
                self.reply(fault[0], json.dumps({"message": "A bad day"}).encode(), fault[1])
            elif address.path.startswith("/api/v3/"):
                self.api(address.path.removeprefix("/api/v3"), dict(parse_qsl(address.query)), body)
            elif address.path.startswith("/store/"):
                server.tokens_seen_by_store.append(self.headers.get("Authorization"))
                self.reply(200, server.state.logs[int(address.path.rpartition("/")[2])].encode())
            else:
                self.git(address, body)
        except ConnectionError:
            pass  # the engine was stopped
        except Exception:
            server.mistakes.append(traceback.format_exc())

    do_POST = do_GET

    def reply(self, status, content=b"", headers=None):
        path = urlsplit(self.path).path
        if path.startswith("/api/"):
            self.server.requests.append((self.command, path, status))
        if self.server.after(self.command, path) == "drop":
            return
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def api(self, path, query, body):
        server = self.server
        if self.headers.get("Authorization") != f"token {server.token}":
            return self.reply(401, b'{"message": "Bad credentials"}')
        operation, function, match = next(
            (one, function, match)
            for one, function in server.operations
            if one.method == self.command and (match := one.pattern.fullmatch(path))
        )
        body = json.loads(body) if body else None
        operation.check_request(query, body)
        size, page = int(query.pop("per_page", 30)), int(query.pop("page", 1))
        status, given = function(server.state, *map(unquote, match.groups()), **query, **(body or {}))
        if status == 302:
            return self.reply(302, headers={"Location": f"http://localhost:{server.server_port}/store/{given}"})
        headers = {"X-RateLimit-Limit": 5000, "X-RateLimit-Remaining": server.remaining}
        if isinstance(given, list):
            if len(given) > page * size:
                headers["Link"] = f'<{server.url}/api/v3{path}?page={page + 1}>; rel="next"'
            given = given[(page - 1) * size : page * size]
        if (key := (operation.pattern, status, json.dumps(given))) not in server.answers:  # validating is slow
            server.answers[key] = json.dumps(operation.answer(status, given)).encode()
        if status == 200:
            headers["ETag"] = f'W/"{hashlib.sha256(server.answers[key]).hexdigest()}"'
            if self.headers.get("If-None-Match") == headers["ETag"]:
                return self.reply(304, headers=headers)
        return self.reply(status, server.answers[key], headers)

    def git(self, address, body):
        pair = base64.b64decode(self.headers.get("Authorization", "Basic ").split(" ")[1]).decode()
        if "receive-pack" in self.path and pair.partition(":")[2] != self.server.token:
            return self.reply(401, headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
        variables = {
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "ann",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], input=body, env=self.server.env | variables, capture_output=True, check=False
        )
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self.reply(int(headers.pop("Status", "200")[:3]), content, headers)
