"""The window offers the models of an endpoint or a CLI, and a CLI's efforts."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from golutra_py.gui.members.model_dialog import ModelDialog
from golutra_py.gui.settings.profiles import ProfileDialog
from golutra_py.protocol.requests import ListProfiles
from tests.gui.driving import accept, dialog_of, show_chat, until
from tests.members.test_endpoints import LLAMA_CPP, LM_STUDIO


def offered(select):
    return [select.itemText(index) for index in range(select.count())]


async def test_a_local_preset_needs_no_key_and_asks_its_server(bare_world, window):
    server = bare_world.model
    server.pages = LLAMA_CPP
    await until(lambda: window.mirror.clis)
    presets = [one for cli in window.mirror.clis if cli.name == "pi" for one in cli.presets if one.is_keyless]
    assert [one.name for one in presets] == ["Ollama", "LM-Studio", "llama.cpp"]
    presets[-1].endpoint = f"{server.url}/v1"
    ProfileDialog(window.mirror, window, None).open()
    dialog = await dialog_of(ProfileDialog)
    dialog.cli.choose("pi")
    dialog.key.setText("for-another-provider")
    dialog.preset.choose("llama.cpp")
    await until(lambda: dialog.model.name == "smol")
    assert dialog.context_size.placeholderText() == "4,096, from the endpoint"

    dialog.endpoint.setText(f"{server.url}/nowhere")
    assert (offered(dialog.model), dialog.context_size.placeholderText()) == ([], "Optional")
    dialog.model.showPopup()
    await until(lambda: "gave no list" in dialog.model.note.text())
    dialog.model.hidePopup()
    server.pages = LM_STUDIO
    dialog.endpoint.setText(f"{server.url}/v1")
    dialog.name.setFocus()
    dialog.model.setFocus(Qt.FocusReason.TabFocusReason)
    await until(lambda: offered(dialog.model) == ["loaded", "idle"])
    assert dialog.model.name == "smol"
    QTest.keyClick(dialog.model, Qt.Key.Key_Down)
    QTest.keyClick(dialog.model, Qt.Key.Key_Return)
    await until(lambda: any(one.name == "llama.cpp" for one in window.mirror.profiles))
    (saved,) = [one for one in bare_world.call(ListProfiles()) if one.name == "llama.cpp"]
    assert (saved.is_keyless, saved.model, saved.context_size) == (True, "loaded", None)
    assert not any("for-another" in value for value in server.header_values)
    bare_world.run("profile", "remove", saved.name)


@pytest.mark.full
async def test_a_members_model_and_effort_are_picked_from_its_clis_list(world, windows):
    world.add("ada", "codex")
    window = await windows(world)
    await show_chat(window, "ada")
    window.commands["change_model"].trigger()
    dialog = await dialog_of(ModelDialog)
    box, effort = dialog.model.box, dialog.model.effort
    await until(lambda: "gpt-5.5" in offered(box))
    assert (box.name, "ultra" in offered(effort)) == ("", True)
    QTest.keyClicks(box, "gpt-5.5")
    assert offered(effort) == ["Default", "low", "medium", "high", "xhigh"]
    box.completer().popup().hide()
    effort.choose("high")
    await accept()
    assert (world.member("ada").spec.model, world.member("ada").spec.effort) == ("gpt-5.5", "high")
