"""Estimates what a call of a model cost, from the list prices that `genai-prices` carries. It uses no network."""

from contextlib import suppress


def estimate(model: str, input_tokens: int, output_tokens: int, cached_tokens: int) -> float | None:
    """Return US dollars, or None for a model without a known price. The first call is slow: use a thread."""
    from genai_prices import Usage, calc_price  # loads every price, which an engine without agents never needs

    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=cached_tokens)
    provider, _, rest = model.partition("/")  # some CLIs name a model as `provider/model`
    readings = [(rest, provider), (model.rpartition("/")[2], None)] if rest else [(model, None)]
    for name, provider_id in readings:
        with suppress(LookupError, ValueError):  # no such model, or counts that cannot be
            return float(calc_price(usage, name, provider_id=provider_id).total_price)
    return None
