"""Estimates what a call of a model cost, from the list prices that `genai-prices` carries. It uses no network."""

import re
from collections.abc import Iterator
from contextlib import suppress

from golutra_py.agents.observations import Spent

_ROUTE = re.compile(r"\[\w+\]$|:(nitro|floor|online|exacto|thinking)$")  # how it is reached, not which model it is
_VARIANT = re.compile(r":(?!\d+$)")  # such as `:free` or Ollama's `:8b`; Bedrock's `:0` is only a version
_VENDORS_PREFIX = re.compile(r"^([a-z]+(\.|--))+|^databricks-")
_VERSION_FIRST = re.compile(r"^claude-(\d[\d.]*)-([a-z]+)")  # as OpenRouter and SAP write it
_HOSTS = ("aws", "openrouter", "fireworks", "cloudflare", "databricks")  # they have names of their own for models


def estimate(call: Spent) -> float | None:
    """Return US dollars, or None for a model without a known price. The first call is slow: use a thread."""
    from genai_prices import Usage, calc_price  # loads every price, which an engine without agents never needs

    usage = Usage(
        input_tokens=call.input_tokens,
        output_tokens=call.output_tokens,
        cache_read_tokens=call.cached_tokens,
        cache_write_tokens=call.cache_write_tokens,
        cache_write_1h_tokens=call.cache_write_1h_tokens,
    )
    for name, provider in _readings(_ROUTE.sub("", (call.model or "").lower())):
        with suppress(LookupError, ValueError):  # no such model, or counts that cannot be
            return float(calc_price(usage, name, provider_id=provider).total_price)
    return None


def _readings(model: str) -> Iterator[tuple[str, str | None]]:
    """Yield each model and provider that a name such as `gateway/vendor/model` can mean, the likeliest first."""
    parts = model.split("/")
    endings = ["/".join(parts[at:]) for at in range(len(parts))]
    if _VARIANT.search(parts[-1]):  # a vendor's list would give the plain model's price
        yield from ((name, "openrouter") for name in endings)
        return
    yield from zip(endings[1:], parts, strict=False)
    yield parts[-1], None
    yield from ((name, host) for name in endings for host in _HOSTS)
    yield _VERSION_FIRST.sub(r"claude-\2-\1", _VENDORS_PREFIX.sub("", parts[-1])), None
