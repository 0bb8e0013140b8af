"""Which of the user's variables a confined process does not get."""

import re

MODEL_KEY = (
    r"(ANTHROPIC|CLAUDE|OPENAI|AZURE_OPENAI|CODEX|GEMINI|GOOGLE|COPILOT|OPENCODE|OPENROUTER|DEEPSEEK|GROQ|MISTRAL|XAI"
    r"|DASHSCOPE|QWEN|MOONSHOT|KIMI|ZAI|ZHIPU|MINIMAX|TOGETHER|FIREWORKS|CEREBRAS|COHERE|PERPLEXITY|HF|AI_GATEWAY"
    r"|LITELLM|OLLAMA)_(\w+_)?(KEY|TOKEN|HEADERS)"
)
_CLOUD_KEY = (
    r"AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_\w+)|GOOGLE_APPLICATION_CREDENTIALS"
    r"|(AZURE|ARM)_CLIENT_SECRET|(GH|GITHUB|GITLAB|GITEA|CLOUDFLARE|CLOUDSDK|DIGITALOCEAN|HCLOUD|LINODE|FLY|VERCEL"
    r"|NETLIFY|HEROKU|VAULT|OP|PULUMI)_(\w+_)?(KEY|TOKEN)"
)
_KEY = re.compile(f"{MODEL_KEY}|{_CLOUD_KEY}")
_DESKTOP = re.compile(
    r"(WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_\w+|XDG_RUNTIME_DIR|GPG_AGENT_INFO|SSH_AUTH_SOCK|\w+_ASKPASS|VSCODE_\w+"
)
# Without these, each tool keeps its cache and its settings in the home folder, which is the sandbox's own.
_PLACE = re.compile(
    r"XDG_(CONFIG|DATA|STATE|CACHE|BIN)_HOME|ZDOTDIR|HISTFILE|TE?MP|GIT_CONFIG_GLOBAL|GO(PATH|BIN|MODCACHE|ENV)"
    r"|(CARGO|GRADLE_USER|COMPOSER|COREPACK|HF|PRE_COMMIT|MIX|HEX)_HOME|CARGO_TARGET_DIR|CCACHE_DIR|DENO_DIR"
    r"|(?i:npm_config_(userconfig|store_dir))|(?i:\w*cache(_(dir|home|folder))?)"
)


def is_key(name: str) -> bool:
    return _KEY.fullmatch(name) is not None


def leads_outside(name: str, value: str) -> bool:
    """Say whether a variable names the user's desktop, or a place for files that their own runs use."""
    return bool(_DESKTOP.fullmatch(name) or (_PLACE.fullmatch(name) and value.startswith(("/", "~"))))
