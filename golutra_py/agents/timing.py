"""The delays of the turn machine and the runner, in seconds. None releases input into a screen that is unknown."""

SILENCE_S = 4.5
"""Without signals, output means working, and this much silence means idle."""

REDRAW_S = 0.4
"""Output this soon after a resize or attach is a repaint, not work."""

ENTER_GAP_S = 0.1
"""Enter follows text by this much: some CLIs take an earlier one for a newline."""

STABLE_S = 0.15
"""A screen that has not changed for this long is fully drawn."""

PERSON_PAUSE_S = 0.7
"""After a person's key press, their draft may not be on the screen yet."""

LAST_WORDS_S = 0.04
"""A record without end marks is complete this long after the idle signal, if it ends in words."""

RECORD_GRACE_S = 3.0
"""How long after the idle signal the record may still bring the end of the turn."""

INTERRUPT_GRACE_S = 0.6
"""The same after an interrupt, which some CLIs never record."""

STALE_SIGNAL_S = 10.0
"""An empty, idle, silent box for this long overrules a signal that says otherwise."""

UNKNOWN_SCREEN_S = 2.0
"""The input box may vanish for this long before a person is asked to look."""

START_S = 120.0
"""A start that still draws no input box after this long is stuck behind its spinner, and needs a person."""

ENTER_AGAIN_S = 3.0
"""If our text still sits in a silent box this long after Enter, that Enter was swallowed."""

CONFIRM_S = 30.0
"""With no proof of arrival this long after Enter, a delivery is uncertain."""

PASTE_SHOWN_S = 30.0
"""How long a CLI may take to show a paste."""

PUT_BACK_S = 1.0
"""How long after an interrupted turn the CLI may put our message back in its box."""

PATTERN_TIMEOUT_S = 30.0
"""A start-up step waits this long for its pattern."""

STALE_API_STATE_S = 60.0
"""In a turn, a CLI's API overrules a silent screen for this long: a busy machine may have frozen only the screen."""

LIMIT_WAIT_S = 600.0
"""A CLI that waits longer than this to try a request again is waiting for a usage limit to reset."""

TOOLS_TIMEOUT_S = 30.0
"""How long the first message waits for our MCP servers, where the CLI itself would not."""

DIALOG_SETTLE_S = 1.0
"""An answer waits until its dialog is this old: against stray typing, some CLIs drop the first keys."""

KEY_SHOWN_S = 10.0
"""How long a dialog may take to show the effect of one key of a longer answer."""

COMMAND_SHOWN_S = 1.0
"""A command's output is whole once the screen has been still for this long."""

INTERRUPT_AGAIN_S = 2.0
"""An interrupt may be dropped, or only close a dialog. It is repeated if the turn plainly runs this much later."""

ANSWER_TAKEN_S = 1.0
"""A dialog that is still there this long after a key press counts as a new one."""

LOOK_INTERVAL_S = 0.025
"""The screen and the record are read at most this often."""

LAST_LOOK_INTERVAL_S = 0.01
"""The same between the idle signal and the record's end of the turn, which is all that the reply then waits for."""

STREAM_INTERVAL_S = 0.1
"""A streaming reply is extracted at most this often, and a CLI that signals work is checked no more often."""

WATCH_AFTER_OUTPUT_S = STALE_SIGNAL_S + 1
"""Past this much silence no timer can change anything, so an idle member costs nothing."""
