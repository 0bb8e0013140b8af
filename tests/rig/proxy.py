"""A real nginx that puts TLS before a port on loopback, as a user's reverse proxy does."""

import os
import shutil
import socket
import subprocess

from tests.rig.world import wait_for

_CONFIGURATION = """
daemon off;
master_process off;
pid {folder}/nginx.pid;
events {{}}
http {{
    log_format seen '$request $status $http_referer';
    access_log {folder}/access.log seen;
    {temporary_paths}
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate {folder}/certificate.pem;
        ssl_certificate_key {folder}/key.pem;
        location / {{
            proxy_pass http://127.0.0.1:{target};
            proxy_set_header Host $host;
        }}
    }}
}}
"""
# As root, nginx gives its temporary folders to this user, and a user namespace has no other.
_AS_ROOT = "user root root;"
_PATH = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Proxy:
    """Has its `url` at once, and serves from `lead_to` on. Its certificate is signed by itself."""

    def __init__(self, folder):
        self._folder, self._process = folder, None
        folder.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.url = f"https://localhost:{self._port}"
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost -days 2"
        files = ["-keyout", "key.pem", "-out", "certificate.pem"]
        subprocess.run(["openssl", *request.split(), *files], cwd=folder, check=True, capture_output=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return (self._folder / "access.log").read_text()

    def lead_to(self, target):
        folder, kinds = self._folder, ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = " ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
        text = _CONFIGURATION.format(folder=folder, port=self._port, target=target, temporary_paths=paths)
        (folder / "nginx.conf").write_text(_AS_ROOT * (os.geteuid() == 0) + text)
        command = [shutil.which("nginx", path=_PATH), "-e", folder / "error.log", "-c", folder / "nginx.conf"]
        self._process = subprocess.Popen(command, env={})
        wait_for(lambda: _listens(self._port), lambda: (folder / "error.log").read_text())

    def stop(self):
        if self._process:
            self._process.terminate()
            self._process.wait()
            self._process = None
