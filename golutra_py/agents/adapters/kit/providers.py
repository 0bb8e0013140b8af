"""Model providers and local servers that offer endpoints in the formats of other vendors' APIs."""

from typing import Literal

from golutra_py.protocol.models import Profile

Api = Literal["anthropic", "chat_completions", "responses"]

_MODEL_STUDIO = {"anthropic": "/apps/anthropic", "chat_completions": "/compatible-mode/v1"}
_DEEPSEEK = {"anthropic": "/anthropic", "chat_completions": "", "responses": ""}
_Z_AI = {"anthropic": "/api/anthropic", "chat_completions": "/api/coding/paas/v4"}
# Name, host, the path of each API, the key's variable, and a model.
_VENDORS = (
    ("DeepSeek", "api.deepseek.com", _DEEPSEEK, "DEEPSEEK_API_KEY", "deepseek-flash"),
    ("Qwen", "dashscope-intl.aliyuncs.com", _MODEL_STUDIO, "DASHSCOPE_API_KEY", "qwen3-coder-plus"),
    ("Qwen-China", "dashscope.aliyuncs.com", _MODEL_STUDIO, "DASHSCOPE_API_KEY", "qwen3-coder-plus"),
    ("GLM", "api.z.ai", _Z_AI, "ZAI_API_KEY", "glm-5.3"),
)
_LOCAL_PORTS = {"Ollama": 11434, "LM-Studio": 1234, "llama.cpp": 8080}  # each of them speaks all three APIs


def presets_for(cli: str, api: Api | None) -> list[Profile]:
    vendors = [
        Profile(name=name, cli=cli, endpoint=f"https://{host}{path}", model=model, key_variable=key)
        for name, host, paths, key, model in _VENDORS
        if (path := paths.get(api or "")) is not None
    ]
    version = "" if api == "anthropic" else "/v1"
    ports = _LOCAL_PORTS.items() if api else ()
    return vendors + [Profile(name=name, cli=cli, endpoint=f"http://127.0.0.1:{port}{version}") for name, port in ports]
