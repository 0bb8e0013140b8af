"""Works out a file with some of its lines replaced by the user."""

import codecs
from difflib import SequenceMatcher

from golutra_py.protocol.changes import EditLines
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.diffs import lines_of
from golutra_py.vcs.object_store import EXECUTABLE, FILE
from golutra_py.vcs.rewrites import Rewrite, read_file


def plan_edit(folder: str, path: str, edit: EditLines) -> Rewrite:
    """Return the rewrite. The new lines end as the old ones did, and a BOM stays. This blocks."""
    stale, unfit = (RefusedError(one.code(file=edit.path)) for one in (Phrase.CHANGED_SINCE_SHOWN, Phrase.CANNOT_EDIT))
    if (current := read_file(folder, path)) is None:
        raise stale
    if path.startswith("../") or current.mode not in (FILE, EXECUTABLE):
        raise unfit
    bom = codecs.BOM_UTF8 * current.content.startswith(codecs.BOM_UTF8)
    lines, start = lines_of(current.content.removeprefix(bom)), edit.line - 1
    old = lines[start : start + len(edit.shown)]
    try:
        if [line.decode().removesuffix("\n").removesuffix("\r") for line in old] != edit.shown:
            raise stale
    except UnicodeError:
        raise unfit from None
    ended = next((line for line in (*old, *lines) if line.endswith(b"\n")), b"")
    line_break = b"\r\n" if ended.endswith(b"\r\n") else b"\n"
    texts = edit.text.split("\n") if edit.text else []
    new = [text.encode() + line_break for text in texts]
    for was, now, size in SequenceMatcher(None, edit.shown, texts, autojunk=False).get_matching_blocks():
        for offset in (one for one in range(size) if old[was + one].endswith(b"\n")):
            new[now + offset] = old[was + offset]  # a file may mix its line breaks
    if new and not old[-1].endswith(b"\n"):
        new[-1] = texts[-1].encode()
    content = b"".join([bom, *lines[:start], *new, *lines[start + len(old) :]])
    rewrite = Rewrite()
    rewrite.change(path, current, current._replace(content=content))
    return rewrite
