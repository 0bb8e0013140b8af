"""Model providers that offer endpoints in the formats of other vendors' APIs."""

from typing import Literal, NamedTuple

from golutra_py.protocol.records import Profile

Api = Literal["anthropic", "chat_completions", "responses"]


class _Vendor(NamedTuple):
    name: str
    key_variable: str
    model: str
    context_size: int  # too small only compacts early, so these err on that side
    endpoints: dict[Api, str]


def _model_studio(name: str, host: str) -> _Vendor:
    endpoints: dict[Api, str] = {
        "anthropic": f"https://{host}/apps/anthropic",
        "chat_completions": f"https://{host}/compatible-mode/v1",
    }
    return _Vendor(name, "DASHSCOPE_API_KEY", "qwen3-coder-plus", 256_000, endpoints)


_VENDORS = (
    _Vendor(
        "DeepSeek",
        "DEEPSEEK_API_KEY",
        "deepseek-flash",
        128_000,
        {
            "anthropic": "https://api.deepseek.com/anthropic",
            "chat_completions": "https://api.deepseek.com",
            "responses": "https://api.deepseek.com",
        },
    ),
    _model_studio("Qwen", "dashscope-intl.aliyuncs.com"),
    _model_studio("Qwen-China", "dashscope.aliyuncs.com"),
    _Vendor(
        "GLM",
        "ZAI_API_KEY",
        "glm-5.3",
        200_000,
        {"anthropic": "https://api.z.ai/api/anthropic", "chat_completions": "https://api.z.ai/api/coding/paas/v4"},
    ),
)


def presets_for(cli: str, api: Api | None) -> tuple[Profile, ...]:
    return tuple(
        Profile(name=name, cli=cli, endpoint=endpoints[api], model=model, key_variable=key_variable, context_size=size)
        for name, key_variable, model, size, endpoints in _VENDORS
        if api and api in endpoints
    )
