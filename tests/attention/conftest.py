from tests.board.conftest import project

__all__ = ["project"]
