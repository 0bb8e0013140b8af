"""The CLIs that a member can run."""

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.adapters.claude.adapter import Claude
from golutra_py.agents.adapters.codex.adapter import Codex
from golutra_py.agents.adapters.copilot.adapter import Copilot
from golutra_py.agents.adapters.custom import custom_adapter
from golutra_py.agents.adapters.gemini.adapter import Gemini
from golutra_py.agents.adapters.kit.providers import presets_for
from golutra_py.agents.adapters.openclaw import OpenClaw
from golutra_py.agents.adapters.opencode.adapter import OpenCode
from golutra_py.agents.adapters.pi.adapter import Pi
from golutra_py.agents.adapters.qwen.adapter import Qwen
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.models import CliInfo
from golutra_py.terminal.programs import which

BUILT_IN: dict[str, type[Adapter]] = {
    adapter.name: adapter for adapter in (Claude, Codex, Gemini, Qwen, OpenCode, Copilot, Pi, OpenClaw)
}


def is_file(cli: str) -> bool:
    return cli.lower().endswith(".toml")


def adapter_for(cli: str, definition: str = "") -> type[Adapter]:
    if is_file(cli):
        return custom_adapter(cli, definition)
    if cli not in BUILT_IN:
        raise RefusedError(f"Unknown CLI {cli!r}. Choose one of: {', '.join(BUILT_IN)}, shell, or a .toml file.")
    return BUILT_IN[cli]


def adapter_for_stored(cli: str, definition: str) -> type[Adapter]:
    """Return a stored member's adapter. If its definition is no longer valid, that adapter says why when started."""
    try:
        return adapter_for(cli, definition)
    except RefusedError as error:
        reason = as_detail(error)

    class Unusable(Adapter):
        def command(self) -> list[str]:
            raise RefusedError(reason)

    return Unusable


def describe(adapter: type[Adapter], env: dict[str, str]) -> CliInfo:
    return CliInfo(
        name=adapter.name,
        title=adapter.title,
        path=which(adapter.program, env),
        install=adapter.install,
        tested_version=adapter.tested_version,
        approvals=["default", *adapter.approval_arguments],
        efforts=list(adapter.efforts),
        takes_provider=bool(adapter.credentials),
        takes_home=bool(adapter.home_variable),
        presets=presets_for(adapter.name, adapter.api),
        can_link_tools=adapter.can_link_tools(env),
    )
