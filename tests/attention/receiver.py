"""A service on loopback that takes Apprise's `json://` alerts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        alert = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.tries += 1
        self.server.answers.wait()
        if self.server.status == 200:
            self.server.alerts.append((alert["title"], alert["message"]))
        self.send_response(self.server.status)
        self.send_header("content-length", "0")
        self.end_headers()


class Receiver(ThreadingHTTPServer):
    """Answers with `status`, once `answers` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.alerts, self.tries, self.status = [], 0, 200
        self.answers = threading.Event()
        self.answers.set()
        self.url = f"json://127.0.0.1:{self.server_port}/very-secret-topic"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answers.set()
        self.shutdown()
        self.server_close()
