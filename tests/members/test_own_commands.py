"""A CLI's own commands are listed also while its member is offline."""

from golutra_py.agents import catalog
from golutra_py.protocol import requests
from golutra_py.protocol.models import CliCommand


async def test_an_offline_member_lists_what_its_adapter_finds_in_its_folder(office, monkeypatch):
    def commands(adapter):
        return [CliCommand(name="/here", description=adapter.launch.cwd)]

    monkeypatch.setattr(catalog.adapter_for("claude"), "commands", commands)
    for name, cli, expected in (("ada", "claude", [office.project.name]), ("sh", "shell", [])):
        await office.add(name, cli=cli)
        await office.control(name, "stop")
        listed = await office.call(requests.ListCommands(member_id=office.member(name).id))
        assert [one.description.rpartition("/")[2] for one in listed] == expected
