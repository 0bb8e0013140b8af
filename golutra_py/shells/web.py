"""How the engine's own requests reach the web."""

from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]


def client_options(url: str, env: dict[str, str]) -> dict[str, Any]:
    """Return the options of an HTTP client, with the user's proxy for an address that is not plain HTTP."""
    variables, address = {name.lower(): value for name, value in env.items()}, urlsplit(url)
    is_direct = address.scheme == "http" or proxy_bypass_environment(
        address.netloc, {"no": variables.get("no_proxy", "")}
    )
    return {"trust_env": False, "proxy": None if is_direct else variables.get("https_proxy") or None}
