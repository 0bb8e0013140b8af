"""Ends a test process that hangs, and prints where each of its threads stands.

pytest-timeout cannot do that alone: Qt's event loop swallows its exception, and it stops its clock once a test fails.
"""

import faulthandler
import os
import sys

import pytest

_GRACE_S = 30  # after pytest-timeout, whose report is the better one
_STDERR = pytest.StashKey[int]()


def pytest_configure(config):
    config.stash[_STDERR] = os.dup(sys.__stderr__.fileno())  # before the capture begins


@pytest.hookimpl(wrapper=True)
def _watch(item):
    marker = item.get_closest_marker("timeout")
    limit_s = marker.args[0] if marker else float(item.config.getini("timeout"))
    faulthandler.dump_traceback_later(limit_s + _GRACE_S, exit=True, file=item.config.stash[_STDERR])
    try:
        return (yield)
    finally:
        faulthandler.cancel_dump_traceback_later()


pytest_runtest_setup = pytest_runtest_call = pytest_runtest_teardown = _watch
