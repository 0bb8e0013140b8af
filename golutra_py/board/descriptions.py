"""The title and the text of a pull request, which its agent writes after the repository's template."""

import re

from golutra_py.board.commit_messages import ask
from golutra_py.board.redaction import redacted
from golutra_py.board.workshop import Workshop
from golutra_py.protocol.pull_requests import Source
from golutra_py.protocol.tasks import MAX_TITLE_CHARS
from golutra_py.shells.markdown import fenced
from golutra_py.vcs.checkout import Checkout
from golutra_py.work.wording import DESCRIPTION_MARK, description_in
from golutra_py.work.workplace import MemberWorkplace

_FOLDERS = (".forgejo/", ".gitea/", ".github/", "docs/", ".")
_TEMPLATE = re.compile(r"([^/]+/)?pull_request_template\.(md|txt)", re.IGNORECASE)
_TEMPLATE_CHARS = 8000


async def request(own: Checkout, base: str) -> str:
    """Return the request for a description, as the end of a sentence. The template is that of the commit `base`."""
    words = (
        f"the pull request's title and text, in a block with a fence of five backticks, marked `{DESCRIPTION_MARK}`: "
        "the title on the first line, and below it Markdown that tells a reviewer what has changed and why."
    )
    paths = await own.paths("ls-tree", "--name-only", base, "--", *_FOLDERS)
    if path := next(filter(_TEMPLATE.fullmatch, paths), None):
        template = (await own.content(f"{base}:{path}")).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        words += " Fill in the repository's template, and tick only what is true:\n\n"
        words += fenced(template[:_TEMPLATE_CHARS])
    return words


async def ask_for_description(workshop: Workshop, place: MemberWorkplace, base: str) -> str:
    """Return the description that the member writes in a turn, or nothing."""
    words = f"Change no file, and do not push. Answer with only {await request(await place.own_checkout(), base)}"
    return description_in(await ask(workshop, place.member, words))


def title_and_body(description: str) -> tuple[str, str]:
    title, _, body = description.strip().partition("\n")
    return re.sub(r"^(#+ |(?i:title): )", "", title).strip()[:MAX_TITLE_CHARS], body.strip()


def footer(source: Source | None, check: str) -> str:
    """Return what the app adds to a description. It is public, so a secret in the check's command is left out."""
    closes = [f"Closes #{source.issue}"] if source and source.issue else []
    checked = (
        f"This check passed before the push:\n\n{fenced(redacted(check))}" if check else "No check ran before the push."
    )
    return "\n\n".join([*closes, checked])
