"""Teams to start from, made of the CLIs that were found."""

from typing import Literal, NamedTuple

from golutra_py.gui.language.wording import translate
from golutra_py.gui.members.cli_list import found_agents
from golutra_py.protocol.models import CliInfo, MemberSpec
from golutra_py.protocol.roles import ROLES

TeamKind = Literal["one", "crew", "contest"]


class ReadyTeam(NamedTuple):
    kind: TeamKind
    icon: str
    title: str
    summary: str


def ready_teams() -> list[ReadyTeam]:
    return [
        ReadyTeam(
            "one",
            "person",
            translate("ReadyTeam", "One agent"),
            translate("ReadyTeam", "Chat with it, see what each turn changed, and undo any turn."),
        ),
        ReadyTeam(
            "crew",
            "branch",
            translate("ReadyTeam", "Lead, builder and reviewer"),
            translate("ReadyTeam", "The lead hands out the work, and you merge it after review."),
        ),
        ReadyTeam(
            "contest",
            "layers",
            translate("ReadyTeam", "Best of three"),
            translate("ReadyTeam", "Three agents try one task. You compare them and keep one."),
        ),
    ]


def members_of(kind: TeamKind, clis: list[CliInfo]) -> list[MemberSpec]:
    """Return the team's members. Where there is a choice, rivals differ, and a reviewer differs from the builder."""
    first, second, third = ([cli.name for cli in found_agents(clis)] * 3)[:3]
    match kind:
        case "one":
            return [MemberSpec(name=first, cli=first)]
        case "crew":
            return [
                MemberSpec(name="lead", cli=first, role=translate("Role", ROLES["lead"])),
                MemberSpec(name="builder", cli=first, role=translate("Role", ROLES["developer"]), worktree=True),
                MemberSpec(name="reviewer", cli=second, role=translate("Role", ROLES["reviewer"])),
            ]
        case "contest":
            rivals = {"first": first, "second": second, "third": third}
            role = translate("Role", ROLES["developer"])
            return [MemberSpec(name=name, cli=cli, role=role, worktree=True) for name, cli in rivals.items()]
