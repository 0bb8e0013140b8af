"""Each claim on the README's first screen, with the tests that stand behind it."""

import re

import pytest

from tests.rig.world import ROOT

# The claim's words, and each test's file with the start of its name.
CLAIMS = {
    "run as their real, interactive selves": ["e2e/test_messages.py the_reply_is_the_exact_markdown"],
    "over ssh": ["remote/test_cut_links.py send_waits_through_an_outage"],
    "A click on an avatar takes over": ["gui/test_main_job.py from_first_run_to_a_reply_and_a_terminal_takeover"],
    "a clean checkout of exactly what would be merged": [
        "board/test_verdicts.py an_ignored_module_is_not_in_the_checked_tree",
        "board/test_verdicts.py accepting_work_that_has_changed_since_its_check",
    ],
    "the output goes back to the agent": ["board/test_tasks.py a_failing_check_goes_back"],
    "is empty": ["board/test_verdicts.py an_agent_that_only_asks_needs_the_user"],
    "passes only with its own edits": ["board/test_verdicts.py work_that_passes_only_with_its_own_check"],
    "Undo takes back one turn": ["e2e/test_changes.py what_the_user_saves_during_a_turn_outlives_its_undo"],
    "keeps what you or another agent edited": [
        "changes/test_authors.py in_a_file_that_both_changed_only_the_agents_lines_go",
        "changes/test_authors.py a_teammates_turn_inside_this_one_stays",
        "changes/test_undo.py undo_keeps_later_edits_in_the_same_file",
    ],
    "changes nothing if they conflict": ["changes/test_undo.py a_conflict_changes_nothing"],
    "A message is typed once": [
        "e2e/test_messages.py awkward_text_arrives_whole_once",
        "reliability/test_crashes.py after_a_kill_the_queue_goes_on_in_order",
    ],
    "the CLI's own record wherever that can be read": [
        "e2e/test_messages.py the_reply_is_the_exact_markdown",
        "e2e/test_restarts.py an_unreadable_record_falls_back",
    ],
    "a permission request is a card": ["e2e/test_approvals.py a_command_runs_only_on_allow"],
    "Checks, hooks and members that never ask": [
        "sandbox/test_ways_out.py from_the_check",
        "sandbox/test_ways_out.py from_a_commit_hook",
    ],
    "hides your ssh and cloud keys, guards your rc files and other checkouts": [
        "sandbox/test_ways_out.py from_a_member_of_each_cli"
    ],
    "answer a card": ["server/test_member_rights.py only_the_documented_requests_are_open"],
    "go on with another CLI": ["e2e/test_hand_overs.py a_task_that_meets_a_limit_on_claude_code_is_finished_by_codex"],
    "a phone's browser": ["phone/test_away.py an_alert_leads_to_the_card"],
}


@pytest.mark.parametrize("claim", CLAIMS)
def test_the_readme_makes_the_claim_and_its_tests_exist(claim):
    first_screen = (ROOT / "README.md").read_text(encoding="utf-8").partition("\n## ")[0]
    assert claim in re.sub(r"\s+", " ", first_screen)
    for file, name in map(str.split, CLAIMS[claim]):
        assert f"def test_{name}" in (ROOT / "tests" / file).read_text(encoding="utf-8")
