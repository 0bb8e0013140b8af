"""Words the engine's phrases in the user's language where there is no window: in alerts and on the phone page."""

from collections.abc import Callable
from functools import cache
from xml.etree import ElementTree

from golutra_py.protocol.locations import resource_dir


@cache
def phrase_translator(language: str) -> Callable[[str], str]:
    """Return the `translate` for `Code.worded`, from the window's own catalogue. What that lacks stays English."""
    if language == "en":
        return str
    catalogue = ElementTree.parse(resource_dir() / "translations" / f"{language}.ts")
    messages = catalogue.iterfind("context[name='Engine']/message")
    known = {one.findtext("source"): one.findtext("translation") for one in messages}
    return lambda english: known.get(english) or english
