"""Reads the addresses of forges, of git remotes and of issues."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.pull_requests import Repository

_REMOTE = re.compile(
    r"(?:(?P<scheme>https?|ssh|git\+ssh)://(?:[^/]*@)?(?P<host>[\w.-]+|\[[\d:a-f]+\])(?P<port>:\d+)?/"
    r"|(?:[^/@:]+@)?(?P<ssh_host>\w[\w.-]+):(?!//)/?)"
    r"(?P<folder>(?:[^/]+/)*?)(?P<owner>[\w.-]+)/(?P<name>[\w.-]+?)(?:\.git)?/?",
    re.IGNORECASE,
)
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


class RemoteAddress(NamedTuple):
    """A remote's address, in the parts that tell its forge and its repository."""

    host: str
    forge_url: str | None  # None over ssh, which does not say where the pages are
    owner: str
    name: str


def remote_address(text: str) -> RemoteAddress | None:
    """Return the parts of a remote's address; None for a folder."""
    if not (match := _REMOTE.fullmatch(text)):
        return None
    host, scheme = (match["host"] or match["ssh_host"]).lower(), (match["scheme"] or "ssh").lower()
    url = forge_url(f"{scheme}://{host}{match['port'] or ''}/{match['folder']}") if scheme in _DEFAULT_PORTS else None
    return RemoteAddress(host.strip("[]"), url, match["owner"], match["name"])


def of_other_repository(text: str, repository: Repository) -> str:
    """Return the address of another repository on a remote's forge, to be reached in the same way."""
    match = _REMOTE.fullmatch(text)
    assert match is not None
    return f"{text[: match.start('owner')]}{repository}.git"


def forge_url(text: str) -> str:
    """Return the address of a forge's front page in the one form in which we keep it."""
    try:
        parts = urlsplit(text.strip() if "://" in text else f"https://{text.strip()}")
        is_plain = parts.hostname and parts.port != 0 and not (parts.username or parts.query or parts.fragment)
    except ValueError:
        is_plain = False
    if not (
        is_plain and parts.scheme in _DEFAULT_PORTS and re.fullmatch(r"[\w.:/~%\[\]-]+", parts.netloc + parts.path)
    ):
        raise RefusedError(Phrase.BAD_FORGE_URL.code())
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(_DEFAULT_PORTS[parts.scheme])}{parts.path.rstrip('/')}"


def issue_number(text: str, repository: Repository) -> int:
    """Return the number that the user means. An address must be of this repository, whose token it would get."""
    page = re.escape(f"{repository.forge_url.partition('://')[2]}/{repository}")
    pattern = rf"#?(\d{{1,9}})|(?:https?://)?(?:www\.)?{page}/(?:issues|pulls?)/(\d{{1,9}})(?:[/?#].*)?"
    if match := re.fullmatch(pattern, unquote(text.strip()), re.IGNORECASE):
        return int(match[1] or match[2])
    raise RefusedError(Phrase.NOT_AN_ISSUE.code(repository=str(repository)))
