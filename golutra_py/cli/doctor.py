"""The command that checks the set-up."""

import click

from golutra_py.cli.invocation import Invocation, with_invocation
from golutra_py.client.doctor import diagnose
from golutra_py.client.self_test import self_test
from golutra_py.protocol.errors import ForbiddenError, RefusedError
from golutra_py.protocol.findings import Finding
from golutra_py.protocol.handshake import is_member


@click.command()
@click.option(
    "--self-test", "tests_itself", is_flag=True, help="Try a turn, an undo, a check and a merge in a temporary folder."
)
@with_invocation
async def doctor(invocation: Invocation, tests_itself: bool) -> None:
    """Check the CLIs, git, the shell, the sandbox and the folders; with --workspace ssh://HOST, on that host."""
    findings = await (_test_itself(invocation) if tests_itself else diagnose(invocation.client))
    rows = [f"{one.verdict:<8} {one.subject!s:<16} {' '.join(str(one.detail).splitlines())}" for one in findings]
    invocation.print([*map(_public, findings)], "\n".join(rows))
    if problems := [str(one.subject) for one in findings if one.verdict == "problem"]:
        raise RefusedError(f"There is a problem with: {', '.join(problems)}.")


async def _test_itself(invocation: Invocation) -> list[Finding]:
    if is_member():
        raise ForbiddenError("Only the user can do this, not a member.")
    if invocation.client.far:
        raise RefusedError("The self-test tries the machine that it runs on. Run it on that one.")
    return [one async for one in self_test()]


def _public(finding: Finding) -> dict[str, object]:
    subject, detail = finding.subject, finding.detail
    return {"subject": str(subject), "verdict": finding.verdict, "detail": str(detail)} | {
        "subject_code": None if isinstance(subject, str) else subject.model_dump(),
        "detail_code": None if isinstance(detail, str) else detail.model_dump(),
    }
