"""Runs the window. Qt is imported only once it is known to work."""

import asyncio
import signal

from golutra_py.gui.app.startup import start_qt
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import absolute_path
from golutra_py.protocol.places import Place


def _place_named(argument: str) -> Place:
    try:
        place = Place.parse(argument)
        return place if place.host else Place(None, str(absolute_path(place.path)))
    except (RefusedError, FileNotFoundError) as error:
        raise SystemExit(f"Error: {error}") from error


def run(argument: str | None) -> int:
    """Run the window on a folder or an `ssh://` place until it is closed. Engines and members keep running."""
    place = _place_named(argument) if argument else None
    try:
        app = start_qt()

        from golutra_py.gui.app.instance import Instance

        instance = Instance()
        if instance.hand_over(place):
            return 0
    except OSError as error:
        raise SystemExit(f"The window cannot use its data folder: {error}") from error
    app.setApplicationName("golutra-py")
    app.setDesktopFileName("golutra-py")
    app.setQuitOnLastWindowClosed(False)  # the loop is still needed to save drafts
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for the next Qt event

    import qasync

    from golutra_py.gui.app.window import Window
    from golutra_py.gui.state.faults import uncaught_errors_to

    with qasync.QEventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        while True:
            window = Window(place)
            window.closed.connect(loop.stop)
            instance.summoned.connect(window.summon)
            window.show()
            loop.call_soon(instance.listen)
            with uncaught_errors_to(window.report, loop):
                loop.run_forever()  # also ends when the desktop asks the application to quit
            instance.ignore()
            window.closed.disconnect(loop.stop)
            window.quit()
            loop.run_until_complete(window.shut_down())
            if not window.wants_reopening:
                break
            place = None  # the next window opens the workspace that was on show last
            instance.summoned.disconnect(window.summon)
            window.deleteLater()
    instance.release()
    return 0
