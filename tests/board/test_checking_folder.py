"""Nothing of the user's checkout, their settings or an earlier check can make a tree pass."""

import pytest

pytestmark = pytest.mark.slow


async def ends(project, state, files):
    project.does("ada", files)
    return await project.reaches(await project.add_task("Do it", "ada", merge=True), state)


async def test_what_an_earlier_check_built_does_not_stand_in_for_a_deleted_file(project):
    project.commit("sources", **{"src/main": ". ./util\n", "src/util": "", ".gitignore": "build\n"})
    await project.set_commands(setup="mkdir build; touch build/configured", check="cp src/* build; cd build; sh main")
    await ends(project, "done", {"one": "x"})
    assert "util" in (await ends(project, "failed", {"src/util": None})).attempts[0].output


async def test_a_deleted_file_costs_no_set_up_if_checks_write_nothing_into_what_that_made(project):
    outside = await project.outside()
    await project.set_commands(
        setup=f"mkdir tools; touch tools/one; echo ran >> {outside.as_posix()}/log", check="true"
    )
    await ends(project, "done", {"one": "x"})
    await ends(project, "done", {"one": None})
    assert (outside / "log").read_text() == "ran\n"


@pytest.mark.parametrize("index", ["--no-sparse-index", "--sparse-index"])
async def test_a_sparse_checkout_is_checked_on_the_whole_tree(project, index):
    project.commit("parts", **{"web/page": "", "api/test": "grep -q b b\n"})
    project.git("sparse-checkout", "set", index, "web")
    await project.set_commands(check='for test in $(find . -name test); do sh "$test" || exit; done')
    assert (await ends(project, "failed", {"b": "x\n"})).attempts[0].passed is False


async def test_edits_are_merged_although_the_users_git_ignores_the_times_of_files(project):
    project.git("config", "core.ignoreStat", "true")
    await project.add("bob")
    for text in ("one\n", "two\n"):
        project.does("bob", {"b": text})
        await project.reaches(await project.add_task("Do it", "bob", merge=True), "done")
        assert project.git("show", "main:b") == text.strip()


async def test_a_copied_folder_with_a_link_to_the_users_code_is_not_checked(project):
    project.commit("lib", **{"lib/index": "", ".gitignore": "node_modules\n", ".worktreeinclude": "node_modules\n"})
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/lib").symlink_to(project.root / "lib")
    await project.set_commands(check="sh node_modules/lib/index")
    attempt = (await ends(project, "review", {"lib/index": "exit 1\n"})).attempts[0]
    assert (attempt.state, attempt.reason.phrase.name) == ("unchecked", "CHECKS_YOUR_COPY")
