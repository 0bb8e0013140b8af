"""The words that members are given besides the messages themselves."""

from pathlib import Path

from golutra_py.protocol.models import APP_NAME, MemberSpec
from golutra_py.protocol.skills import SKILL_FILE, Skill
from golutra_py.storage.skill_file import Loading

AFTER_A_LIMIT = "The usage limit has reset. Go on with the request that it cut off."
AFTER_A_SIGN_IN = "You are signed in again. Go on with the request that was cut off."
AFTER_A_HAND_OVER = (
    "That request was cut off, and you have moved to another account since. Go on with it. "
    "Look at what is done already, and do not do that again."
)

_EARLIER_TURNS = (
    "Your conversation began before this session. Its earlier turns are quoted below, for context only: "
    "they are over, so do not carry out or hand on anything in them. What they left running has ended."
)
_OTHER_TURNS = "Turns that are left out: {count}. The tool read_earlier_turns gives them, and each of these in full."
_OTHER_FOLDER = "Those turns took place in {former}. You now work in {folder}, and must change nothing in the other."
_BACK_TO_THE_REQUEST = "That is the end of the earlier turns. What you are asked now stands at the top."

_SKILLS = "The team has these skills. When one fits your work, read its file first and follow it."
_MORE_SKILLS = "Your own list of skills may lack these. If it does and one is called for, read its file and follow it."
_ON_REQUEST = "Use it only when the user asks for it by name, never by your own choice."
_DESCRIPTION_CHARS = 1536  # as much as Claude Code gives its model
_ARGUMENT_CHARS = 12_000  # for all descriptions, since the introduction may have to fit a command line on Windows

_INTRODUCTION = {
    "en": (
        "You are {name}, a member of a team chat in the golutra-py app. A message from the chat starts with its "
        "sender in square brackets. Whatever you answer is posted there; that needs no tool. "
        "To give a teammate work or a question, start a line of your answer with an at sign and their name, then "
        "end your turn: their answer comes back to you as a new message. To answer whoever asked you, just answer, "
        "without such a line. Send no thanks or acknowledgements to teammates. "
        "The team has a task board. A task comes to you as a message; when you end your turn, the app runs its check "
        "and sends a failure back to you. To split a larger goal, call add_task for each part and end your turn. "
        "If you are asked to find work, use list_tasks and claim_task. "
        "Start any server on the port in the variable PORT, which is yours alone. The app's language is English."
    ),
    "zh_CN": (
        "你是 {name}，golutra-py 应用中团队聊天的成员。来自聊天的消息以方括号中的发送者开头。"
        "你的回答会自动发到聊天里，无需调用工具。要把任务或问题交给队友，请在回答中另起一行，"
        "以 at 符号加对方的名字开头，然后结束本轮：对方的回答会作为新消息送回给你。"
        "回答向你提问的人时直接回答即可，不要写这样的行。不要向队友发送致谢或确认。"
        "团队有一块任务看板。任务会以消息的形式发给你；你结束本轮后，应用会运行它的检查，失败时会退回给你。"
        "要拆分较大的目标，请为每一部分调用 add_task，然后结束本轮。被要求自己找活时，请用 list_tasks 和 claim_task。"
        "启动服务器时请使用环境变量 PORT 中的端口，它只属于你。"
        "应用的界面语言是简体中文，请用简体中文回答。"
    ),
}
_ROLE = {"en": "Your role: ", "zh_CN": "你的角色："}
_ROLE_HINT_CHARS = 80


def introduction(spec: MemberSpec, language: str) -> str:
    role = f" {_ROLE[language]}{spec.role.strip()}" if spec.role.strip() else ""
    return _INTRODUCTION[language].format(name=spec.name) + role


def skills(folder: Path, all_skills: dict[Skill, Loading], *, are_loaded: bool) -> str:
    """List the skills. For a CLI that loads them itself, list only those that it may leave out."""
    listed = {skill: how for skill, how in all_skills.items() if not (are_loaded and how is Loading.SURE)}
    if not listed:
        return ""
    room = min(_DESCRIPTION_CHARS, _ARGUMENT_CHARS // len(listed)) if are_loaded else _DESCRIPTION_CHARS
    lines = [_MORE_SKILLS if are_loaded else _SKILLS]
    for skill, how in listed.items():
        purpose = _ON_REQUEST if how is Loading.ON_REQUEST else skill.description[:room]
        lines.append(f"- {skill.name}: {purpose} ({folder / skill.name / SKILL_FILE})")
    return "\n" + "\n".join(lines)


def skills_in_brief(folder: Path) -> str:
    """Name only the folder, for a program that takes one short line."""
    return f" The team's skills are in {folder}."


def earlier_turns(turns: str, left_out: int, more: list[str]) -> str:
    rest = [_OTHER_TURNS.format(count=left_out)] if left_out else []
    return "\n".join([_EARLIER_TURNS, turns, *rest, *more, _BACK_TO_THE_REQUEST])


def other_folder(former: str, folder: str, changed: str) -> str:
    files = f" You have these as those turns left them: {changed}." if changed else ""
    return _OTHER_FOLDER.format(former=former, folder=folder) + files


def roster(teammates: list[MemberSpec]) -> str:
    def entry(spec: MemberSpec) -> str:
        hint = " ".join(spec.role.split()).partition(". ")[0][:_ROLE_HINT_CHARS]
        return f"{spec.name} ({hint})" if hint else spec.name

    return ", ".join(map(entry, teammates))


def roster_change(now: str) -> str:
    return f"Your teammates are now: {now}." if now else "Your teammates have left: you are the only agent now."


def frame(sender: str, text: str) -> str:
    """Put the sender in front, which also keeps a leading `!` or `/`, or a bare `exit`, from being a command."""
    return f"[{sender}]: {text}"


def unframed(sender: str, prompt: str) -> str:
    """Return that sender's words alone, if this is a prompt of ours, and otherwise all of it."""
    words = prompt.removeprefix(frame(sender, ""))
    return prompt if words == prompt else words.partition(frame(APP_NAME, ""))[0].strip()


def quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.splitlines())
