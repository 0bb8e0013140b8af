"""Commands about forges."""

import sys

import click

from golutra_py.cli.invocation import Invocation, shared_options, with_invocation
from golutra_py.protocol import pull_requests
from golutra_py.protocol.pull_requests import ForgeAccount, ForgeKind


@click.group()
@shared_options
def forge() -> None:
    """The hosts of your issues and pull requests. A GitHub to which gh is signed in needs no adding."""


@forge.command()
@click.argument("url")
@click.option(
    "--kind", required=True, type=click.Choice(["github", "gitea"], case_sensitive=False), help="Forgejo is gitea."
)
@click.option("--token-stdin", is_flag=True, help="Read the token from standard input and keep it in the OS keyring.")
@click.option("--token-variable", default="", metavar="NAME", help="The variable that holds it. No member gets that.")
@with_invocation
async def add(invocation: Invocation, url: str, kind: ForgeKind, token_stdin: bool, token_variable: str) -> None:
    """Add or replace a forge, by the address of its front page. It is asked whether it accepts the token."""
    token = ""
    if token_stdin:
        token = click.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
        if not (token := token.removeprefix("\ufeff").strip()):
            raise click.UsageError("Standard input has no token.")
    account = ForgeAccount(url=url, kind=kind, token_variable=token_variable)
    name = await invocation.client.call(pull_requests.AddForge(account=account, token=token))
    invocation.print({"url": url, "kind": kind, "account": name}, f"Signed in to {url} as {name}.")


@forge.command("list")
@with_invocation
async def list_forges(invocation: Invocation) -> None:
    """List the forges that you have added. Tokens are never shown."""
    accounts = await invocation.client.call(pull_requests.ListForges())
    places = [
        f"${one.token_variable}" if one.token_variable else "keyring" if one.token_in_keyring else "gh"
        for one in accounts
    ]
    rows = [f"{one.url}  {one.kind}  {place}" for one, place in zip(accounts, places, strict=True)]
    invocation.print([one.model_dump() for one in accounts], "\n".join(rows) or "No forges yet.")


@forge.command()
@click.argument("url")
@with_invocation
async def remove(invocation: Invocation, url: str) -> None:
    """Forget a forge, and delete its token from the keyring."""
    await invocation.client.call(pull_requests.RemoveForge(url=url))
    invocation.print({"removed": url}, "")
