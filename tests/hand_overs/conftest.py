from tests.changes.conftest import desk, repo

__all__ = ["desk", "repo"]
