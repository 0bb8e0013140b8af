"""The command that checks the set-up."""

import click

from golutra_py.cli.invocation import Invocation, with_invocation
from golutra_py.client.doctor import diagnose
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.findings import Finding


@click.command()
@with_invocation
async def doctor(invocation: Invocation) -> None:
    """Check the CLIs and their versions, PATH, the PTY and the folders; with --workspace ssh://HOST, on that host."""
    findings = await diagnose(invocation.client)
    rows = [f"{one.verdict:<8} {one.subject!s:<16} {' '.join(str(one.detail).splitlines())}" for one in findings]
    invocation.print([*map(_public, findings)], "\n".join(rows))
    if problems := [str(one.subject) for one in findings if one.verdict == "problem"]:
        raise RefusedError(f"There is a problem with: {', '.join(problems)}.")


def _public(finding: Finding) -> dict[str, object]:
    subject, detail = finding.subject, finding.detail
    return {"subject": str(subject), "verdict": finding.verdict, "detail": str(detail)} | {
        "subject_code": None if isinstance(subject, str) else subject.model_dump(),
        "detail_code": None if isinstance(detail, str) else detail.model_dump(),
    }
