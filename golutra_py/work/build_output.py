"""Knows what builds, test runners and editors leave in a checkout, and would make again."""

from fnmatch import fnmatchcase
from pathlib import Path

_ANYWHERE = (
    *(".next", ".nuxt", ".svelte-kit", ".astro", ".angular", ".turbo", ".vite", ".parcel-cache", ".docusaurus"),
    *(".eslintcache", "*.tsbuildinfo", "next-env.d.ts", ".nyc_output"),
    *(".tox", ".nox", ".hypothesis", ".coverage", "coverage.xml", "htmlcov", "*.egg-info", "*.pyc"),
    *(".gradle", ".dart_tool", ".phpunit.cache", ".phpunit.result.cache", ".idea"),
)
# Such plain names can be anybody's, so they count only beside the file of a tool that uses them.
_BESIDE = {
    "package.json": ("dist", "build", "coverage", ".output", "playwright-report", "test-results"),
    "pyproject.toml": ("dist", "build"),
    "setup.py": ("dist", "build"),
    "Cargo.toml": ("target",),
    "pom.xml": ("target",),
    "build.gradle*": ("build",),
    "mix.exs": ("_build", "deps"),
    "*.csproj": ("bin", "obj"),
}
_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt")  # that a tool puts in a folder of its own


def is_build_output(root: Path, path: str) -> bool:
    """Say whether a path that git ignores is such a thing, or lies in one. This blocks."""
    place = root
    for name in Path(path).parts:
        folder, place = place, place / name
        if any(fnmatchcase(name, pattern) for pattern in _ANYWHERE):
            return True
        if any(name in names and any(folder.glob(file)) for file, names in _BESIDE.items()):
            return True
        if any((place / mark).is_file() for mark in _MARKS):
            return True
    return False
