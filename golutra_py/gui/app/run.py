"""Runs the window. Qt is imported only once it is known to work."""

import asyncio
import signal
from pathlib import Path

from golutra_py.gui.app.startup import start_qt


def run(folder: str | None) -> int:
    """Run the window until it is closed. The engine and its members keep running."""
    try:
        app = start_qt()

        from golutra_py.gui.app.instance import Instance

        instance = Instance()
        if instance.hand_over(str(Path(folder).expanduser().absolute()) if folder else ""):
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
            window = Window(folder)
            window.closed.connect(loop.stop)
            instance.summoned.connect(window.summon)
            window.show()
            loop.call_soon(instance.listen)
            with uncaught_errors_to(window.mirror.report, loop):
                loop.run_forever()  # also ends when the desktop asks the application to quit
            instance.ignore()
            window.closed.disconnect(loop.stop)
            window.quit()
            loop.run_until_complete(window.shut_down())
            if not window.wants_reopening:
                break
            folder = window.mirror.workspace.path if window.mirror.workspace else None
            instance.summoned.disconnect(window.summon)
            window.deleteLater()
    instance.release()
    return 0
