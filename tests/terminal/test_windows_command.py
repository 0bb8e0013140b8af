"""Commands for Windows, checked on any system. The files in shims/ were written by npm's and pnpm's own generators."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from golutra_py.protocol.errors import RefusedError
from golutra_py.shells import dialects
from golutra_py.terminal.windows_command import find, for_powershell, prepare
from tests.rig.powershell import require_powershell

SHIMS = Path(__file__).with_name("shims")
ARGUMENTS = ['{"a": "b c", "d": "C:\\\\x\\\\"}', "100% %PATH% ^ & | > !x!", "two\nlines", "", "中文"]
ROOT = {"SystemRoot": r"C:\Windows"}


def touch(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return str(path)


@pytest.fixture
def npm(tmp_path):
    folder = shutil.copytree(SHIMS, tmp_path / "R&D 100% 中文")
    touch(folder / "node_modules/tool/native.exe")
    return folder


@pytest.fixture
def node(tmp_path):
    return touch(tmp_path / "nodejs/node.exe")


def started(program, arguments, **env):
    return prepare([str(program), *arguments], "", ROOT | env)


def test_a_program_is_found_by_the_childs_path_and_pathext(tmp_path):
    first, second = tmp_path / "first", tmp_path / "sec ond"
    for name in ("tool", "tool.ps1", "tool.js"):  # Windows cannot start these
        touch(first / name)
    batch, program = touch(second / "tool.cmd"), touch(second / "tool.exe")
    env = {"PATH": "nowhere", "Path": f';{first};"{second}"'}
    assert find("tool", env) == program
    assert find("tool", env | {"PathExt": ".JS;.CMD;.EXE"}) == find("tool.cmd", env) == batch
    assert find("tool.js", env) is find("x" * 5000, env) is None


def test_the_current_folder_counts_only_if_it_is_named(tmp_path):
    program = touch(tmp_path / "git.exe")
    assert find("git", {"PATH": ";"}, str(tmp_path)) is None
    assert find(r".\git", {}, str(tmp_path)) == find("./git.exe", {}, str(tmp_path)) == program


@pytest.mark.parametrize(
    ("shim", "flags", "script"),
    [("npm", [], "cli.js"), ("pnpm", [], "cli.js"), ("npm-flags", ["--no-warnings=DEP0040"], "flags.js")],
)
def test_a_shim_gives_way_to_its_script(npm, node, shim, flags, script):
    rest = [*flags, str(npm / "node_modules/tool" / script), *ARGUMENTS]
    command = started(npm / f"{shim}.cmd", ARGUMENTS, Path=str(Path(node).parent))
    assert (command.program, command.line) == (node, subprocess.list2cmdline([node, *rest]))
    beside = touch(npm / "node.exe")
    assert started(npm / f"{shim}.cmd", ARGUMENTS, Path=str(Path(node).parent)).program == beside


def test_a_shim_gives_way_to_a_native_program_also_through_another_shim(npm):
    yarn = touch(npm / "bin/tool.cmd", '\ufeff@"%~dp0\\..\\npm-native.cmd"   %*\n\n')
    program = str(npm / "node_modules/tool/native.exe")
    for shim in (npm / "npm-native.cmd", yarn):
        assert started(shim, ARGUMENTS).line == subprocess.list2cmdline([program, *ARGUMENTS])


def test_pnpms_module_path_is_kept(npm, node):
    for given, wanted in [({}, {"NODE_PATH": "store"}), ({"Node_Path": "mine"}, {"Node_Path": "store;mine"})]:
        env = {"PATH": str(Path(node).parent)}
        assert started(npm / "pnpm.cmd", [], **env, **given).env == ROOT | env | wanted


def test_a_missing_node_is_named(npm):
    with pytest.raises(RefusedError, match="needs node, which was not found"):
        started(npm / "npm.cmd", [])


@pytest.mark.parametrize("own", ['set "KEY=1"\n"%~dp0\\tool.exe" %*', '"%~dp0\\tool.exe" "%USERPROFILE%" %*'])
def test_a_script_of_the_users_runs_as_written(tmp_path, own):
    touch(tmp_path / "tool.exe")
    command = started(touch(tmp_path / "tool.cmd", own), ["plain", 'a" & b', "^|", "", "x y\\"])
    assert command.program == r"C:\Windows\System32\cmd.exe"
    assert command.line.endswith(r' plain "a"" & b" "^|" "" "x y\\""')


@pytest.mark.parametrize(
    ("program", "argument", "reason"),
    [
        ("own.bat", "a\nb", "line break"),
        ("own.bat", "%PATH%", "percent sign"),
        ("own.bat", "x" * 8191, "8,191"),
        ("own.exe", "😀" * 16_400, "32,766"),
    ],
    ids=["lines", "percent", "long batch", "long"],
)
def test_what_cannot_arrive_whole_is_refused(tmp_path, program, argument, reason):
    with pytest.raises(RefusedError, match=reason):
        started(touch(tmp_path / program, "echo %1"), [argument])


def test_the_environment_has_each_name_once_and_in_order():
    command = prepare(["tool.exe"], "", {"PATH": "old", "b": "2", "Path": "new", "A": "x=y", "systemroot": "W"})
    assert command.environment_block() == "A=x=y\0b=2\0Path=new\0systemroot=W\0\0"
    assert prepare(["tool.exe"], "", {}).env["SYSTEMROOT"]


def test_powershell_passes_paths_unchanged():
    paths = [r"C:\Users\O'Neil & $env:x `n;(1)", "it’s ‘中文’ 100%", "-I"]
    line = for_powershell([sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *paths])
    assert json.loads(subprocess.check_output([require_powershell(), "-NoProfile", "-Command", line])) == paths


def test_without_pwsh_a_check_runs_in_cmd_with_its_quotes_and_every_line(monkeypatch):
    monkeypatch.setattr(dialects, "find_shell", lambda *_: r"C:\Windows\WindowsPowerShell\v1.0\powershell.exe")
    argv = dialects.running(dialects.shell_for_commands("", "", ROOT), 'npm ci && lint "a b"\n\nnpm test')
    assert prepare(argv, "", ROOT).line == r'"C:\Windows\System32\cmd.exe" /d /s /c "npm ci && lint "a b" && npm test"'
    monkeypatch.setattr(dialects, "find_shell", lambda *_: r"C:\PowerShell\7\pwsh.exe")
    assert dialects.running(dialects.shell_for_commands("", "", ROOT), "a") == [r"C:\PowerShell\7\pwsh.exe", "-c", "a"]
