"""The phone page's routes."""

from starlette.applications import Starlette
from starlette.types import ASGIApp

from golutra_py.phone.desk import Desk
from golutra_py.phone.keys import Keys


def create_page(desk: Desk, keys: Keys) -> ASGIApp:
    return Starlette()
