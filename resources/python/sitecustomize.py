"""Makes a Python that a check starts import the project from the checked tree, wherever an install points.

An editable install names the user's own checkout. This runs in the project's Python, which may be an old one.
"""

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
USERS, CHECKED = (Path(os.environ.get(name, HERE)).resolve() for name in ("GOLUTRA_USERS_ROOT", "GOLUTRA_CHECKED_ROOT"))
NOT_THE_PROJECT = {CHECKED, HERE, *(Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix))} - {USERS}


def moved(path):
    """Return the place in the checked tree of a path in the user's checkout, and any other path as it is."""
    real = Path(path).resolve()
    folders = {real, *real.parents}
    is_library = bool((NOT_THE_PROJECT - set(USERS.parents)) & folders) or "site-packages" in real.parts
    return str(CHECKED / real.relative_to(USERS)) if USERS in folders and not is_library else path


class Redirect:
    """Stands before the finders that editable installs add, and moves what they find."""

    def find_spec(self, name, path=None, target=None):
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec and spec.origin and moved(spec.origin) != spec.origin:
                if not Path(moved(spec.origin)).exists():
                    raise ModuleNotFoundError(f"No module named {name!r} in the checked tree", name=name)
                return importlib.util.spec_from_file_location(name, moved(spec.origin))
            if spec:
                if spec.submodule_search_locations:
                    spec.submodule_search_locations = [moved(one) for one in spec.submodule_search_locations]
                return spec
        return None


sys.path[:] = [entry and moved(entry) for entry in sys.path if Path(entry).resolve() != HERE]
sys.meta_path.insert(sys.meta_path.index(importlib.machinery.PathFinder) + 1, Redirect())
if importlib.machinery.PathFinder.find_spec(__name__):  # this Python has one of its own, which this one hides
    del sys.modules[__name__]
    importlib.import_module(__name__)
