"""What the soak's model does with a message besides answering it, as scripts for each CLI."""

PLAIN, BACKGROUND = "plain", "background"
CHANCES = {PLAIN: 0.75, "compaction": 0.04, "limit": 0.04, "cut": 0.04, BACKGROUND: 0.05, "hand-off": 0.08}
_FULL_CONTEXT = {"claude": 990_000, "codex": 900_000, "gemini": 700_000, "qwen": 990_000}


def _start_agent(cli, task):
    """Return the call by which that CLI starts an agent in the background, if it does so with its default settings."""
    return {
        "claude": {"tool": "Agent", "args": {"description": "Count", "prompt": task}},
        "codex": {"tool": "spawn_agent", "args": {"message": task}},
        "qwen": {"tool": "agent", "args": {"description": "Count", "prompt": task, "run_in_background": True}},
    }.get(cli)


def scripts_for(behaviour, cli, word, answer, teammate):
    """Return the scripts by key, or None if the CLI lacks that behaviour. Each ends in the step `answer`.

    Other keys are `word` with another first letter: `h` is handed on, `s` starts an agent and `r` is its report.
    """
    handed, task, report = (letter + word[1:] for letter in "hsr")
    match behaviour:
        case "compaction" if cli in _FULL_CONTEXT:
            return {word: [answer | {"tokens": _FULL_CONTEXT[cli]}]}
        case "compaction":
            return {word: [{"status": 400, "text": "prompt is too long: 210000 tokens > 200000", "then": answer}]}
        case "limit":
            refusal = {"status": 429, "error": {"type": "rate_limit_error"}, "headers": {"retry-after": "1"}}
            return {word: [refusal | {"then": answer}]}
        case "cut":
            return {word: [{"text": "The parser is", "cut": True, "then": answer}]}
        case "background" if start := _start_agent(cli, task):
            last_words = answer["text"] if cli == "codex" else report  # Codex does not wake its model for a report
            return {word: [start, {"text": "Started."}], task: [{"wait": 2, "text": last_words}], report: [answer]}
        case "hand-off" if teammate:
            return {word: [answer | {"text": f"{answer['text']}\n\n@{teammate} {handed}"}], handed: [{"text": "Done."}]}
        case "plain":
            return {word: [answer]}
    return None
