"""Works out a file with some of its lines replaced by the user."""

import codecs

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
    new = line_break.join(line.encode() for line in edit.text.split("\n")) + line_break * old[-1].endswith(b"\n")
    content = b"".join([bom, *lines[:start], new * bool(edit.text), *lines[start + len(old) :]])
    rewrite = Rewrite()
    rewrite.change(path, current, current._replace(content=content))
    return rewrite
