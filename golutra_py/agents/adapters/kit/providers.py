"""Model providers that offer endpoints in the formats of other vendors' APIs."""

from typing import Literal

from golutra_py.protocol.models import Profile

Api = Literal["anthropic", "chat_completions", "responses"]

_MODEL_STUDIO = {"anthropic": "/apps/anthropic", "chat_completions": "/compatible-mode/v1"}
_DEEPSEEK = {"anthropic": "/anthropic", "chat_completions": "", "responses": ""}
_Z_AI = {"anthropic": "/api/anthropic", "chat_completions": "/api/coding/paas/v4"}
# Name, host, the path of each API, the key's variable, model, and context size: too small a one only compacts early.
_VENDORS = (
    ("DeepSeek", "api.deepseek.com", _DEEPSEEK, "DEEPSEEK_API_KEY", "deepseek-flash", 128_000),
    ("Qwen", "dashscope-intl.aliyuncs.com", _MODEL_STUDIO, "DASHSCOPE_API_KEY", "qwen3-coder-plus", 256_000),
    ("Qwen-China", "dashscope.aliyuncs.com", _MODEL_STUDIO, "DASHSCOPE_API_KEY", "qwen3-coder-plus", 256_000),
    ("GLM", "api.z.ai", _Z_AI, "ZAI_API_KEY", "glm-5.3", 200_000),
)


def presets_for(cli: str, api: Api | None) -> list[Profile]:
    return [
        Profile(name=name, cli=cli, endpoint=f"https://{host}{path}", model=model, key_variable=key, context_size=size)
        for name, host, paths, key, model, size in _VENDORS
        if (path := paths.get(api or "")) is not None
    ]
