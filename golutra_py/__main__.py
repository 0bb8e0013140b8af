"""Picks the window, the engine, the MCP server, a hook or a command, and imports only that one."""

import atexit
import gc
import os
import sys
from io import TextIOWrapper

from golutra_py import __version__, frozen


def main() -> None:
    if frozen.IS_FROZEN:
        frozen.leave_bundle()
    if sys.platform == "win32":
        for stream in (sys.stdin, sys.stdout, sys.stderr):  # a pipe or a file would get the system's code page
            if isinstance(stream, TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for what the console's encoding lacks
    arguments = sys.argv[1:]
    if arguments[:1] == ["mcp"]:
        gc.set_threshold(50_000)  # two start with every member, and collecting took a fifth of their imports' time
    match arguments:
        case [prompt] if "GOLUTRA_ASKPASS" in os.environ:
            from golutra_py.client.remote.askpass import ask_the_client

            ask_the_client(prompt)
        case ["far-end", "find" | "start", folder, *protocol]:
            from golutra_py.client.remote.far_end import print_report

            print_report(folder, int(protocol[0]) if protocol else None)
        case ["far-end", "relay", folder]:
            from golutra_py.client.remote.relay import start_relay

            start_relay(folder)
        case ["hook", folder]:
            from golutra_py.cli.hook import session_started

            session_started(folder)
        case ["--version"]:
            print(f"golutra-py {__version__}")
        case ["serve"] | ["serve", "--on-demand"]:
            from golutra_py.protocol.errors import RefusedError
            from golutra_py.server.main import serve

            try:
                serve(on_demand=len(arguments) == 2)
            except (RefusedError, OSError) as error:
                sys.exit(f"Error: {error}")
        case ["mcp"]:
            from golutra_py.mcp.server import serve_tools
            from golutra_py.protocol.tools import TERMINAL_TOOLS

            serve_tools("terminal", TERMINAL_TOOLS)
        case ["mcp", "--team"]:
            from golutra_py.mcp.server import serve_tools
            from golutra_py.protocol.team_tools import TEAM_TOOLS

            serve_tools("team", TEAM_TOOLS)
        case [] | [_] if _names_a_folder(arguments):
            if sys.platform == "darwin":
                from golutra_py.shells.environment import leave_finder

                leave_finder()
            from golutra_py.gui.app.run import run

            sys.exit(run(arguments[0] if arguments else None))
        case _:
            gc.set_threshold(50_000)  # scripts call commands in loops, and most of their time goes into imports
            atexit.register(gc.freeze)  # which spares the last collection

            from golutra_py.cli.commands import run_command

            run_command(arguments)


def _names_a_folder(arguments: list[str]) -> bool:
    """A command wins over a folder of the same name, which `./name` still opens."""
    from pathlib import Path

    from golutra_py.cli import COMMANDS

    if not arguments or arguments[0] in COMMANDS:
        return not arguments

    from golutra_py.protocol.places import is_far

    return is_far(arguments[0]) or Path(arguments[0]).is_dir()


if __name__ == "__main__":
    main()
