"""The fixed sentences that the engine shows to people, and the codes that stand for them.

The engine stores and sends a `Code`; a client words it in the user's language. No program matches the English.
"""

from collections.abc import Callable
from datetime import date, datetime
from enum import StrEnum

from pydantic import BaseModel


class Phrase(StrEnum):
    """A sentence in English. Its name in lower case is its code, which is stored and so never changes."""

    # Why a delivery waits, or a member needs you
    STARTING = "Waiting for it to start."
    BUSY = "Waiting for it to finish what it is doing."
    DRAFT = "There is a draft in its terminal. Send or clear it there."
    TRUST = "It asks whether to trust this folder."
    SIGN_IN = "It needs you to sign in. Open its terminal."
    SIGNED_OUT = "Its sign-in has expired or was refused. Sign in again in its terminal, then retry its message."
    UPDATE = "It asks about an update."
    PERMISSION = "It asks for permission."
    QUESTION = "It has a question."
    PLAN = "It proposes a plan."
    MENU = "It needs you to choose."
    UNKNOWN_SCREEN = "It shows a menu or prompt that the chat cannot answer. Open its terminal."
    CANNOT_SAVE = "The chat cannot be saved. Is the disk full? Nothing more is sent until it can."
    UNSUPPORTED_SETTING = "It cannot take messages with this setting: {setting}. Change it and restart the member."
    MODEL_RETRY = "The model's API refused or failed, and the CLI is trying again."
    MODEL_RETRY_AT = "The model's API refused or failed. The CLI tries again at {until}."
    PAUSED_UNTIL = "The model's API asked for a pause. The CLI takes no message before {until}."
    RESUMES_AT = "Waiting for the usage limit to reset at {until}."
    SETTING_UP = "Its worktree is being set up."
    JOINED = "One reply answers this and another message."
    IN_BACKGROUND = "Its work goes on in the background."

    # Sleep
    ASLEEP = "The next message wakes it, with its memory."
    STAYS_AWAKE = "{name} cannot sleep now."
    CANNOT_RESUME = "Its program could not go on from where it is."
    AT_WORK = "It is at work."
    HAS_A_SERVER = "A server that it has started listens on port {port}, and would end with it."
    TERMINAL_OPEN = "Its terminal is open in a window."

    # How a delivery or a turn ended
    REFUSED = "Its request for permission was refused."
    STEERED = "Interrupted, to take your next message."
    USAGE_LIMIT = "It has reached a usage limit."
    USAGE_LIMIT_UNTIL = "It has reached a usage limit, which resets at {until}."
    PROMPT_BLOCKED = "A hook in its CLI's settings blocked the message."
    DO_NOT_DISTURB = "Do not disturb is on."
    INTERRUPTED = "Interrupted."
    NO_TEXT = "The turn ended without a reply."
    API_ERROR = "The turn ended with an error."
    EXITED = "The program exited."
    EXIT_CODE = "Exit code {code}"
    STOPPED = "The member was stopped."
    CANNOT_START = "It could not be started."
    UNCONFIRMED = "It was typed, but nothing shows that it arrived. Check the terminal before you retry."
    ENGINE_STOPPED = "The engine stopped during this turn."
    CUT_SHORT = "Only part of the message seems to have arrived. Check the terminal before you retry."
    PASTED = "Pasted into its terminal, without Enter."
    BUDGET = "Paused: the agents have passed work to each other as many times as one message of yours allows."
    AFTER_REFUSAL = "Paused: you refused a request of {name}'s, so what it hands on waits for you."
    STOPPED_ALL = "All turns and queues were stopped."
    CANCELLED = "Cancelled."
    SHELL_GONE = "It was not run, because the shell that it was sent to has ended."
    IN_ANOTHER_SHELL = "It was not run, because another shell is open in this terminal, perhaps on another machine."
    COMMAND_NOT_TAKEN = "It was not run, because other input got in its way. Check the terminal before you retry."
    SHELL_ENDED = "The shell has ended. The next message starts a new one."
    SHELL_LEFT = "That shell has ended. Commands now go to the one that its terminal shows."
    NEW_SHELL = "This is a new shell, started in {folder}. The last one's variables, options and jobs are gone."

    # Notices in a chat
    COMPACTED = "{name} condensed its conversation to make room."
    REWOUND = "{name}'s conversation was rewound. It no longer remembers its last turns."
    BACKGROUND_GOES_ON = "{name}'s background work goes on. Its report will show here; stop the member to end it."
    BACKGROUND_LOST = "Its background work ended without a report."
    BACKGROUND_ABSORBED = "{name}'s background work ended during a later turn, whose reply has the result."
    STALE_SESSION = "Its earlier conversation could not be resumed, so it starts fresh."
    SCREEN_FALLBACK = "Its CLI's log of the conversation could not be read, so replies are copied from its screen."
    NO_SESSION_ID = "Its CLI did not name this conversation, so it will not remember it after a restart."
    NO_ANSWERS = "None of the members that were asked could answer."
    WORKTREE_KEPT = "A removed member's worktree was kept, because it holds unmerged work or the only copy of a file."
    KEPT_BESIDE_WORKTREE = "{name}'s worktree has gone. What was made beside it was kept."
    MERGED = "{name}'s work was merged into {branch} as {commit}."
    COMMITTED = "Committed to {branch} as {commit}."
    PUSHED = "The branch {branch} was pushed to {remote}."
    DATABASE_SET_ASIDE = "The chat database was damaged. It was set aside, and a new one was started."

    # Refusals about the engine
    ENGINE_NOT_RUNNING = "The engine is not running."
    ENGINE_CANNOT_START = "The engine could not start."
    ENGINE_SILENT = "The engine did not answer within {seconds} s. Its log is in {folder}."
    ENGINE_STUCK = "The engine is running but does not answer. It may be suspended or busy. `golutra-py stop` ends it."
    MAY_STILL_HAPPEN = "What it was asked to do may still happen."
    FOLDER_UNWRITABLE = "Nothing can be written in {folder}. Is the disk full, or the folder read-only?"
    NOTHING_SAVED = "Nothing was saved. Is the disk full, or the data folder read-only?"
    CONNECTION_LOST = "The connection to the engine was lost."
    UNEXPECTED = "golutra-py ran into a fault of its own. The engine's log has the details."

    # Refusals about other machines
    BAD_HOST = "“{host}” cannot be a host. Write it as [USER@]HOST[:PORT]."
    FAR_LIST_UNREADABLE = "The list of workspaces on other machines cannot be read. Repair or delete {file}."
    NO_SSH = "The program ssh could not be started. Is the OpenSSH client installed?"
    UNREACHABLE = "{host} cannot be reached."
    SIGN_IN_FAILED = "Signing in to {host} failed."
    SIGN_IN_CANCELLED = "Signing in to {host} was cancelled."
    NO_FORWARDING = "{host} does not forward sockets. Its sshd needs AllowStreamLocalForwarding and AllowTcpForwarding."
    NOT_INSTALLED_THERE = "golutra-py is not installed on {host}."
    UPGRADE_HERE = "{host} has golutra-py {theirs}, which is too new for {ours}. Upgrade it on this machine."
    UPGRADE_THERE = "{host} has golutra-py {theirs}, which is too old for {ours}. Upgrade it there."
    RESTART_THERE = "{host} still runs the engine of golutra-py {theirs}. Stop it once its members are idle."

    # Installing on another machine
    INSTALL_PACKING = "Packing the program…"
    INSTALL_SENDING = "Sending the program…"
    INSTALL_ENVIRONMENT = "Making a Python environment…"
    INSTALL_LIBRARIES = "Installing its libraries with pip…"
    INSTALL_CHECKING = "Checking that it runs…"
    INSTALL_FINISHING = "Finishing…"
    INSTALL_FAILED = "golutra-py could not be installed on {host}."
    INSTALL_NO_PYTHON = "{host} has no Python 3.11 or later on its PATH. Install one there, and try again."
    INSTALL_NO_VENV = "The Python on {host} has no venv module. On Debian and Ubuntu, install python3-venv there."
    INSTALL_PIP_FAILED = "pip could not install the libraries on {host}. It needs to reach a package index from there."
    INSTALL_DISK_FULL = "The disk on {host} is full. Free some room there, and try again."
    INSTALL_DOES_NOT_RUN = "golutra-py does not run on {host}, so it was not installed."

    # Refusals about workspaces, members and messages
    BAD_NAME = "{name} cannot be a name. Use up to {most} letters or digits, with - _ or . between them."
    RESERVED_NAME = "The name 'all' is kept for @all."
    MEMBER_EXISTS = "There already is a member named {name}."
    CHANNEL_EXISTS = "There already is a channel {name}."
    TOO_MANY_MEMBERS = "A workspace has at most {most} members."
    TOO_MANY_CHANNELS = "A workspace has at most {most} channels."
    NO_SUCH_FOLDER = "The folder {folder} does not exist."
    FOLDER_GONE = "The folder {folder} no longer exists."
    FOLDER_HAS_TEAM = "{folder} already has a team of its own."
    QUEUE_FULL = "{name} already has {most} messages waiting."
    MESSAGE_TOO_LONG = "A message has at most {most} KB. Save it as a file and send the path instead."
    BAD_COMMAND = "A CLI's own command is one line that starts with /, in a member's direct chat."
    NOT_RUNNING = "{name} is not running."
    NOT_INSTALLED = "{program} was not found on PATH. Install it with: {command}"
    NOT_ON_PATH = "{program} was not found on PATH."
    NEEDS_A_COMMIT = "A worktree needs a git repository with at least one commit."
    STALE_QUESTION = "That question is no longer on the screen, so nothing was answered."
    SCREEN_TAKES_NO_PASTE = "This screen would take the message for key presses. Open the terminal first."
    SHELL_TAKES_NO_PASTE = "This shell would take the text's line breaks and tabs as keys, so nothing was pasted."

    # Why a worktree was not set up, updated or merged
    NO_RUN_COMMAND = "This workspace has no run command. Set one with: golutra-py workspace set run COMMAND"
    NOT_SET_UP = "The worktree of {name} is not set up. Start the member first."
    APP_NOT_RUNNING = "The app of {name} is not running."
    APP_ENDED = "The run command ended with exit code {code}."
    APP_DOES_NOT_LISTEN = "The app of {name} runs, but listens on no port after {seconds} seconds."
    NO_FREE_PORTS = "No ten free ports could be found."
    SETUP_FAILED = "Setting up its worktree failed with exit code {code}. Start the member to try again."
    NO_WORKTREE = "{name} has no worktree. Its changes are already in your folder, where they can be committed."
    GIT_TOO_OLD = "Worktrees, merges and tasks need git {version} or later."
    NOT_A_REPOSITORY = "{folder} is not in a git repository."
    OTHER_REPOSITORY = "The worktree {folder} belongs to another repository than the workspace."
    NO_FIRST_COMMIT = "The branch has no commit yet. Make the first one, then try again."
    UNRELATED_HISTORY = "The member's branch and the workspace's have no history in common."
    NO_SUCH_BRANCH = "There is no branch {branch}."
    NO_TARGET = "You were on no branch when {name}'s work began. Choose the branch that it is for."
    OWN_BRANCH = "{branch} is the member's own branch. Choose another one."
    WAITS_FOR_REBASE = "Its merge waits for the rebase of {branch} to end."
    WORK_CHANGED = "{name}'s work has changed since it was shown, so nothing was merged."
    CHECK_REWROTE = "The check passed only after it had changed these files, so they are not right as they are:"
    BASE_FAILS = "The check also fails without this work."
    IGNORED_NOT_CHECKED = "Git ignores these files, so they are not part of the work, and the check did not have them:"
    CANNOT_CHECK = (
        "A clean checkout cannot run the check. Give the workspace a set-up command that installs what it needs."
    )
    SUGGESTED_SETUP = "The project's lock files suggest: {command}"
    CHECKS_YOUR_COPY = "The set-up links {link} to code in your own checkout, which the check would test instead."
    CHECK_IS_SILENT = "Its check or set-up is silent and idle, and may be waiting for a key. Open its output."
    MESSAGE_REFUSED = "Your commit-msg hook refused the message."
    TESTS_CHANGED = "It passes only with its own changes to these tests or to what the check runs:"
    FLAKY = "Its check passed, but has also failed on the very same files."
    EARLIER_WORK_CONFLICTS = "The work on {branch} conflicts with the task's in these files:"
    DETACHED_HEAD = "No branch is checked out in {folder}. Switch to one, then try again."
    GIT_UNDER_WAY = "A git {operation} is under way in {folder}. Finish or abort it, then try again."
    GIT_LOCKED = "Git is at work, or has left its lock behind. If no git is running, delete {file}."
    NO_GIT_IDENTITY = "Git does not know who you are. Set user.name and user.email with git config."
    NESTED_REPOSITORY = "These are repositories of their own, with work that a commit would leave behind:"
    IGNORED_IN_THE_WAY = "These ignored files in {folder} would be overwritten. Move them away, then try again:"
    HAS_MARKERS = "These files have conflict markers:"
    NOTHING_TO_MERGE = "There are no changes to take."
    CONFLICTS = "{name}'s work conflicts with {branch} in these files:"
    UNRESOLVED = "{name}'s worktree has unresolved conflicts in these files:"
    IN_THE_WAY = "You have uncommitted work in the same files. Commit it or set it aside, then merge again:"
    CHECK_FAILED = "The check failed with exit code {code}, so nothing was merged."
    COMMIT_REFUSED = "Git or one of your hooks refused the commit."
    BRANCH_KEEPS_MOVING = "Your branch moved during every attempt, so nothing was merged."
    ALREADY_MERGING = "{name}'s work is being checked, merged or pushed. Wait for that, or cancel it."
    SHELL_TAKES_NO_REQUEST = "{name} is a shell, which would run the message as a command."
    NO_REMOTE = "The repository has no remote to push to."
    PUSH_FAILED = "The branch could not be pushed."
    NO_PULL_REQUEST = "The branch was pushed, but its pull request could not be opened."
    PULL_FIRST = "This work builds on commits that your branch {branch} lacks. Pull them, then try again."

    # About forges and pull requests
    NO_FORGE = "No forge is known for the remote {remote}. Sign in with gh, or add it with golutra-py forge add."
    BAD_FORGE_URL = "A forge's address is that of its front page, such as https://git.example.com."
    NO_SUCH_FORGE = "No forge has the address {address}."
    FORGE_NEEDS_TOKEN = "Give either a token or the name of a variable that holds it."
    FORGE_WITHOUT_TOKEN = "There is no token for {host}. Sign in with gh, or give one with golutra-py forge add."
    FORGE_SIGN_IN = "{host} does not accept the token. It may have expired."
    FORGE_OFFLINE = "{host} cannot be reached. It is tried again."
    FORGE_RATE_LIMIT = "{host} has asked for a pause until {until}."
    FORGE_REFUSED = "{host} has refused the request."
    FORGE_LACKS = "{host} has no such thing, or the token may not see it."
    NOT_AN_ISSUE = "Give the number or the address of an issue or a pull request of {repository}."
    NO_REMOTE_BRANCH = "The remote {remote} has no branch {branch}."
    FETCH_FAILED = "The remote could not be read."
    MERGE_OR_PULL_REQUEST = "A task is either merged here or ends as a pull request."
    PULL_REQUEST_NEEDS_WORKTREE = "This task needs a member with a worktree of its own, and {name} has none."
    STRANGERS_CODE_NEEDS_AGENT = "A stranger's code gets only a new agent, whose worktree has none of your own files."
    STRANGERS_TEXT = "{names} cannot write to the repository. Read what they wrote, then confirm the task."
    PULL_REQUEST_HAS_ENDED = "Pull request {number} is not open, or its branch is gone."
    PULL_REQUEST_HAS_TASK = "Pull request {number} already belongs to task {id}."
    TASK_HAS_NO_PULL_REQUEST = "Task {id} has no pull request."
    PULL_REQUEST_OPENED = "{name}'s work is in pull request {number}."
    PULL_REQUEST_CLOSED = "Its pull request was closed without a merge."
    PULL_REQUEST_CHECKS_FAIL = "The checks of its pull request still fail:"
    PULL_REQUEST_COMMENTS_WAIT = "Comments on its pull request wait for you to send or dismiss them."
    NEEDS_YOUR_COMMITS = "It builds on commits of yours that {remote} lacks. Push those first. They change these files:"
    BRANCH_DELETED = "Its branch {branch} was deleted on the remote. Going on pushes it again."
    BRANCH_REWRITTEN = "Someone has rewritten its branch {branch}. Going on takes theirs, and keeps ours on a branch."
    STRANGERS_COMMITS = "There are new commits in the stranger's branch {branch}. Read them there before you go on."
    ADOPTED = "{name}'s work has become task {id}."

    # About changes, undo and comments
    FOLDER_HELD = "Waiting for an undo or a merge in its folder to end."
    NO_RECORD = "This turn has no record of changes."
    SNAPSHOT_SLOW = "The snapshot of the folder took too long."
    SNAPSHOT_GONE = "The content of these changes is no longer kept."
    FOLDER_TOO_LARGE = "The folder has more than {files} files or {size} MB that git neither tracks nor ignores."
    FOLDER_IN_USE = "A turn of {names} is under way in this folder. Try again when it has ended."
    UNDO_WOULD_LOSE = (
        "Nothing was changed. The turn removed or overwrote {file}, which is too large to bring back, "
        "so one of these files that it added may be the only copy:"
    )
    NOT_IN_TURN = "The turn did not change {file}."
    ALREADY_UNDONE = "This turn is already undone."
    NOT_UNDONE = "This turn is not undone, so there is nothing to redo."
    CHANGED_SINCE_SHOWN = "{file} has changed meanwhile, so nothing was changed."
    CANNOT_REVERT = "{file} cannot be taken back: it is too large, a submodule, or changed by a git filter."
    CANNOT_EDIT = "{file} cannot be edited here: it is outside the workspace, too large, or not UTF-8 text."
    REVERT_OUTSIDE = "{file} is outside the workspace. Ask the member to take it back."
    FILES_UNWRITABLE = "The files could not be written, so nothing was changed."
    UNDO_CUT_OFF = "An undo was cut off, and these files could not be finished. Please check them."
    NO_SUCH_LINE = "{file} has no line {line}."
    NO_COMMENTS = "There are no comments for {name}."
    NO_REMARKS = "This message names no line of a file that another agent has changed."
    SHELL_TAKES_NO_COMMENTS = "{name} is a shell, which would run the comments as commands."

    # Carrying a conversation on
    GOES_ON_WITH_TURNS = (
        "{name} goes on in a new conversation of {cli}. Earlier turns that it is given: {given} of {all}."
    )
    GOES_ON_AFRESH = "{name} goes on in a new conversation of {cli}."
    GOES_ON_RESUMED = "{name} goes on in {cli}, which resumes its own conversation whole."
    GOES_ON_FORKED = "{name} goes on in {cli}'s own fork of the conversation, which has all of it."
    LEFT_BEHIND = "Its reasoning and the output of its tools did not come along."
    LEFT_BEHIND_AND_MORE = "Its reasoning and the output of its tools did not come along. A tool reads the other turns."
    FELL_BACK = "{name} reached a usage limit, and now uses the account of {other}."
    NOW_ASKS = "{name} now asks before commands and edits, since its former rights have no safe match in {cli}."
    FILES_AS_NOW = "The files of that moment are not known, so {name} has them as they are now."
    FILES_NOT_KEPT = "These files were too large to keep, so {name} does not have them as they were:"
    FIRST_TURNS_LEFT_OUT = "Earlier turns that are not shown here: {count}."
    FOLDED = "Messages folded away: {count}."
    REWIND_CONFLICTS = "Nothing was changed, because later edits conflict with taking back the changes in:"
    REWIND_IN_TASK = "{name} has task {id} under way in these turns. Comment on the task, or cancel it first."
    NOT_YOUR_MESSAGE = "Only a message of yours can be sent again with other words."
    NOT_A_FOLD = "No messages are folded away under this one."
    NOT_A_REPLY = "A fork begins at an agent's finished reply, and this is none."
    STRANGERS_FORK = "{name} works on a stranger's code, which stays with its task and cannot be forked."
    STAYS_MERGED = "Work of these turns is merged into {branch}, and stays there."
    STAYS_HANDED_OFF = "What {names} did with a hand-off from these turns stays."
    STAYS_RUN = "What their commands and tools did besides changing the workspace's files stays, such as a commit."
    STAYS_UNRECORDED = "Some of these turns have no record of their changes, so those stay."
    STAYS_UNSURE = "Changes in these files stay, because they are not surely the agent's or were too large to keep:"
    STAYS_UNFINISHED = "Of the turn under way, only the changes that are surely the agent's are taken back."
    ENDS_BACKGROUND = "What {names} has running in the background ends, also if an earlier turn started it."
    REWIND_IN_HAND_OFF = "{name} is working on a hand-off that has nothing to do with this. Wait for it, or stop it."
    FILES_OUTSIDE = "Uncommitted changes outside the workspace's folder did not come along."
    STAYS_JOINED = "This message joined a turn that was under way. That turn stays, with its changes."
    KEEPS_ITS_KIND = "A member keeps its folder, and a shell stays a shell. Add another member for that."
    BAD_FALLBACK = "A fallback is another agent of this workspace, and {name} is none."
    NOT_AT_A_LIMIT = "No usage limit holds this up."
    SAME_ACCOUNT = "{name} uses that account already."
    NO_SAFE_MODE = "{cli} cannot be made to ask before it acts, so it could get more rights than {name} has."
    UNREADABLE_CONVERSATION = "That conversation of {cli} cannot be imported."

    # What waits for the user, the digest, and alerts
    ASKS_YOU = "Its reply ends with a question for you."
    WAITS_NO_MORE = "That no longer waits for you."
    WORK_HAS_CHANGED = "The work has changed since you saw it. Look at it again."
    TASK_DONE = "It is done."
    TASK_MERGED = "It is merged into {branch}."
    WORK_MERGED = "Its work is merged into {branch} as {commit}."
    UNMERGED_WORK = "Changed files: {files}, +{added} −{removed}."
    ALERT_CARD = "{name} in {workspace} waits for your decision."
    ALERT_QUESTION = "{name} in {workspace} has a question."
    ALERT_LIMIT = "{name} in {workspace} has stopped at a limit."
    ALERT_SIGN_IN = "{name} in {workspace} needs you to sign in."
    ALERT_CHECK = "A check or a merge of {name} in {workspace} waits for you."
    ALERT_TASK = "Task {name} in {workspace} needs you."
    ALERT_SEVERAL = "{count} things for you in golutra-py"
    ALERT_WITHOUT_LINK = "Open golutra-py, or pair a phone to answer from there."
    ALERT_TEST = "Alerts from golutra-py reach you here."
    BOARD_FINISHED = "The board of {workspace} has finished. In review: {review}. Failed: {failed}. To do: {left}."
    ALERT_FAILED = "The alert could not be sent."
    BAD_ALERT_ADDRESS = "That is no address of a service that Apprise knows. One for ntfy is ntfys://ntfy.sh/TOPIC."
    NO_SUCH_ALERT_SERVICE = "There is no such alert service."

    # The phone
    BAD_PUBLIC_URL = "The address must be https:// and a host's name, with a port if it needs one, and no path."
    PHONE_PORT_TAKEN = "Another program has the phone page's port, {port}. The page opens when that is free."
    NO_SUCH_DEVICE = "No device named {name} is paired."
    FOR_NOBODY = "Nobody would get this, since the channel has no lead. Mention a member with @."
    NOT_FROM_A_DEVICE = "This cannot be done from a paired device."

    # Budgets
    BAD_BUDGET = "A budget is an amount such as $5, 5usd or 200k tokens, or off. {text} is none of these."
    OVER_BUDGET = "The workspace has spent {spent} of its budget of {ceiling}. No new turn starts until you allow more."
    TASK_OVER_BUDGET = "Task {id} has spent {spent} of its budget of {ceiling}. It goes on when you allow more."
    UNPRICED = "The price of a model is not known, so a budget in dollars cannot count it. Set one in tokens."
    TASK_UNPRICED = "The price of a model is not known, so task {id}'s budget cannot count it. Set one in tokens."

    # Why a task does not go on
    TASK_IN_REVIEW = "Ready for your review"
    TASK_HAS_RIVALS = "Choose one of {count}"
    TASK_FAILED = "Failed"
    TASK_HELD = "Held"
    WAITS_FOR_A_TURN = "Waits for its turn: the most agents that work at once is {most}."
    WAITS_FOR_ROOM = "Waits until a task is done: a workspace has at most {most} members."
    ONE_TASK_ONLY = "{name} was made for task {id}, and takes no other."
    CHAT_IS_CLOSED = "The task of this chat has ended, and its agent has gone."
    CLASHES = "It now conflicts with its branch. Accept sends it back to be resolved."
    CLASHES_WITH_TASK = "It conflicts with task {id}. The one that you accept second goes back to be resolved."
    TASK_BUDGET = "Paused: the agents have used up their budget for new tasks."
    WAITS_FOR_CANCELLED = "It waits for task {id}, which was cancelled."
    GIVEN_BACK = "{name} gave it back."
    TASK_BLOCKED = "{name} is blocked, and gave it back."
    MEMBER_REMOVED = "Its member was removed."
    OTHER_ACCEPTED = "Another attempt was accepted."
    TASK_CHECK_FAILED = "Its check still fails, with exit code {code}."
    TASK_CONFLICTS = "Its work still conflicts with your branch."
    TASK_EMPTY = "{name} has changed nothing, and said:"
    TASK_BRINGS_COMMITS = "Its work includes commits of other branches, which the target lacks:"
    TASK_HAS_OTHER_TURNS = "Its work includes what {name} changed for another message."
    TASK_MOVES_SUBMODULE = "Its work puts these submodules at other commits:"
    TASK_ON_OTHER_BRANCH = "It is for the branch {branch}, and {name} works in your folder, which is on another."
    LINKS_INTO_WORKTREE = "These links lead into the worktree, so they would lead nowhere after a merge:"
    TASK_STALE = "Its work has changed since it was checked."
    TASK_TIE = "The evidence does not separate the attempts of {names}. Choose one."
    CHECK_ENDED = "Its check was ended."
    AWAITS_COMMIT = (
        "It needs the work of task {id}, which is not committed yet. It goes on once you commit these files:"
    )
    AWAITS_PUSH = "It needs the work of task {id}, which only your own branch has. Push that to {remote} first."
    TASK_OBSTACLE = "It cannot go on."
    SET_ASIDE = "{name}'s unmerged work was set aside on the branch {branch}."
    FOREIGN_BRANCH = "The worktree {folder} is on the branch {branch}, which golutra-py does not reset."

    # Refusals about tasks
    ATTEMPT_PRUNED = "These changes can no longer be shown: git has pruned their commits, which were on no branch."
    NO_SUCH_TASK = "There is no task {id} in this workspace."
    TOO_MANY_TASKS = "A workspace has at most {most} tasks."
    TASK_NEEDS_TITLE = "A task needs a title."
    TASK_CYCLE = "These tasks would wait for each other in a cycle."
    RIVALS_NEED_WORKTREES = "Several members can try a task only in worktrees of their own, and {name} has none."
    PART_OF_OWN_TASK = "{name} is working on task {id}, and cannot also take a part of it as a task."
    TASK_HAS_BEGUN = "Task {id} has already begun."
    TASK_IS_DONE = "Task {id} is already done."
    TASK_IS_MERGING = "Task {id} is being merged."
    NOTHING_TO_ACCEPT = "Task {id} has no such attempt that has passed its check."
    NOTHING_TO_CHECK = "Task {id} has no attempt whose work is finished and still in its folder."
    NO_SUCH_ATTEMPT = "Task {id} has no attempt that allows this now."
    NAME_AN_ATTEMPT = "Task {id} has several attempts. Name one of: {names}."
    CHOOSE_AN_ATTEMPT = "Several attempts have passed. Name one of: {names}."

    # Skills
    NO_SUCH_SKILL = "There is no skill named {name}."
    NOT_A_SKILL = "{folder} has no SKILL.md."
    TOO_MANY_SKILLS = "There can be at most {most} skills."
    SKILL_TOO_LARGE = "A skill has at most {size} MB, in at most {files} files and folders."
    SKILL_BAD_FILE = "{file} is neither a plain file nor a link to one of the skill's own files."
    SKILL_NOT_COPIED = "The skill could not be copied."
    MISTAKE_IN_LINE = "{file} has a mistake in line {line}."
    SKILL_NO_HEAD = "It must begin with a short head: a line of ---, the name and description, and another line of ---."
    SKILL_BAD_YAML = "The head is YAML, with lines like name: value."
    SKILL_KEY_TWICE = "{key} is given twice."
    SKILL_BAD_NAME = "The name is at most {most} letters from a to z and digits, with single hyphens between them."
    SKILL_BAD_DESCRIPTION = "It needs a description, in plain text."

    # Schedules
    MISTAKE_IN_SCHEDULE = "The schedule {name} has a mistake."
    SCHEDULE_TO_NOBODY = "There is no member or channel named {to}."
    SCHEDULE_SKIPPED = "The schedule {name} was skipped, because its last run has not finished."
    SCHEDULE_MISTIMED = "The schedule {name} is paused until you give it another timing."
    SCHEDULE_ORPHANED = "Paused, because {to} is gone."
    SCHEDULE_REACHES_NOBODY = "It was not sent, because it would reach nobody. Mention a member of the team in it."
    SCHEDULE_FAILED = "It could not be sent."
    NO_SUCH_SCHEDULE = "There is no schedule named {name}."
    SCHEDULE_EXISTS = "There already is a schedule named {name}."
    TOO_MANY_SCHEDULES = "A workspace has at most {most} schedules."
    CRON_OR_INTERVAL = "A schedule needs either a cron expression or an interval."
    BAD_CRON = "{expression} is not a cron expression that ever comes true. An example: 0 9 * * mon-fri"
    TOO_MANY_CRON_FIELDS = "{expression} has too many fields. Give five: minute, hour, day, month and weekday."
    BAD_INTERVAL = "{interval} is not an interval. Write it like 90s, 30m, 2h or 1d."

    # Refusals about profiles and files
    ENDPOINT_SILENT = "{address} does not answer. Is its server running?"
    ENDPOINT_WANTS_KEY = "{address} wants a key, or another key."
    NO_MODEL_LIST = "{source} gave no list of models."
    KEY_OF_OTHER_ENDPOINT = "The saved key is for another endpoint. Give the key, or save the profile first."
    NO_SUCH_EFFORT = "{program} has no reasoning effort {effort}. It has: {efforts}."
    NO_EFFORTS = "{program} has no setting for the reasoning effort."
    PROFILE_NEEDS_MODEL = "{program} needs both an endpoint and a model in its profile."
    PROFILE_IN_USE = "That profile is used by {names}."
    KEY_NOT_IN_VARIABLE = "The key of the profile {name} is not in the variable {variable}."
    KEY_NOT_IN_KEYRING = "The key of the profile {name} is not in the OS keyring."
    NO_KEYRING = "The OS keyring cannot be used ({reason}). Name an environment variable instead."
    FILE_NOT_UTF8 = "{file} is not UTF-8 text. Save it again as UTF-8."
    FILE_TOO_LARGE = "{file} is larger than {most} MB."
    FILE_UNREADABLE = "{file} cannot be read: {reason}."
    NO_SUCH_FILE = "There is no file {file} in {folder}."
    FILE_OUTSIDE = "{file} is outside the workspace, so it is not shown."
    FILE_NOT_SHOWABLE = "{file} is neither text nor an image."
    TEAM_FILE_EMPTY = "The team file has no [[member]]."
    TEAM_FILE_TWINS = "The team file has two members of the same name."

    # What the import of a team file would do
    IMPORT_NEVER_ASKS = "It never asks for permission."
    IMPORT_EDITS = "It edits files without asking."
    IMPORT_WORKTREE = "It gets a git worktree and branch of its own."
    IMPORT_PROFILE = "It uses your profile {name}."
    IMPORT_REDACTED = "A secret was blanked on export: replace {word} in the file."
    IMPORT_HALTED = "It will not run like this. The workspace keeps its own command, or else gets one that only fails."
    IMPORT_ROLE = "Its role: {role}"
    IMPORT_SETUP = "This becomes the workspace's set-up command. It runs in every new worktree."
    IMPORT_CHECK = "This becomes the workspace's check command. It runs before every merge."
    IMPORT_RUN = "This becomes the workspace's run command. It runs when you press Run."
    IMPORT_SCHEDULE = "It sends this message in your name, again and again. A shell member runs it as a command."
    IMPORT_PAUSED = "It is paused until you resume it."
    IMPORT_DEFINITION = "Its CLI is defined as:"

    # The sandbox
    NO_SANDBOX_HERE = "This system has no sandbox. On Windows, a workspace in WSL that is opened over ssh has one."
    NO_BUBBLEWRAP = "There is no sandbox, because bubblewrap is not installed. Install the package `bubblewrap`."
    SANDBOX_NEEDS_PROFILE = (
        "There is no sandbox, because AppArmor keeps bubblewrap from starting. "
        "Install golutra-py's .deb, which brings a profile for it, or see the manual's page on packaging."
    )
    SANDBOX_REFUSES = "There is no sandbox, because it does not start. A container must allow user namespaces for it."
    SANDBOX_LEAKS = "There is no sandbox, because a write that it should have denied went through."
    SANDBOX_WORKS = "An allowed write went through, and a denied one did not."
    CHECKS_NEED_LEAVE = (
        "The check or a hook would run an agent's code with your own rights. "
        "To allow that in this workspace: golutra-py workspace set sandbox off"
    )
    SANDBOX_DENIED = "The sandbox denied {path}. To let this workspace's confined commands use it: {command}"
    SANDBOX_IN_HOME = "A member that works in {folder} cannot be confined, since that holds your home folder."
    SHELL_IS_YOURS = "A shell member is your own, and is never confined."
    NOT_ALLOWED = "{path} is not among the paths that this workspace allows."
    CANNOT_ALLOW = "{path} cannot be allowed, since golutra-py keeps its own data there."
    CONFINED_ON_FOREIGN_BRANCH = "{name} is confined, but its worktree is on {branch}, which is not its own branch."
    IMPORT_CONFINED = "It works in a sandbox, where this machine has one."
    IMPORT_UNCONFINED = "It has your own rights, with no sandbox."

    # The doctor's report
    SUBJECT_SANDBOX = "Sandbox"
    SUBJECT_CHECK_SHELL = "Shell for checks"
    SUBJECT_KEYCHAIN = "Keychain"
    SUBJECT_ENGINE = "Engine"
    SUBJECT_SETTINGS = "Settings"
    SUBJECT_DATABASE = "Database"
    SUBJECT_DATA_FOLDER = "Data folder"
    SUBJECT_SETTINGS_FOLDER = "Settings folder"
    SUBJECT_LOGS = "Logs"
    KEYCHAIN_LOCKED = (
        "The engine cannot open the keychain, so sign-ins and keys that are kept there fail. "
        "Stop the engine, and start it on that Mac's own desktop."
    )
    PTY_WORKS = "A program ran in a terminal."
    CLI_MISSING = "Not found. Install: {command}"
    CLI_AS_TESTED = "{version}, as tested, at {path}"
    CLI_UNTESTED = "{version} at {path}; tested with {tested}"

    def code(self, detail: "str | Code" = "", **arguments: object) -> "Code":
        """Return this phrase's code, with the values for its blanks and a detail to follow it."""
        return Code(
            name=self.name.lower(), arguments={key: str(value) for key, value in arguments.items()}, detail=detail
        )

    def detailed(self, detail: str) -> str:
        """Return the English, with the detail on the lines after it."""
        return self.code(detail).worded()


Clock = Callable[[datetime], str]
"""Words a local time."""


def _plain_time(moment: datetime) -> str:
    return f"{moment:%H:%M}" if moment.date() == date.today() else f"{moment:%Y-%m-%d %H:%M}"


class Code(BaseModel, frozen=True):
    """A phrase by name, with its arguments. The argument `until` is a time, in seconds since the epoch."""

    name: str
    arguments: dict[str, str] = {}
    detail: "str | Code" = ""  # follows on lines of its own: a program's words as they are, or another phrase

    @property
    def phrase(self) -> Phrase | None:
        """The phrase; None if this release does not know the name."""
        return Phrase.__members__.get(self.name.upper())

    def sentence(self, translate: Callable[[str], str] = str, clock: Clock = _plain_time) -> str:
        """Return the sentence without its detail. `translate` is given the English, with its blanks."""
        blanks = dict(self.arguments)
        if "until" in blanks:
            blanks["until"] = clock(datetime.fromtimestamp(float(blanks["until"])))
        return translate(self.phrase).format_map(blanks) if self.phrase else self.name

    def worded_detail(self, translate: Callable[[str], str] = str, clock: Clock = _plain_time) -> str:
        return self.detail if isinstance(self.detail, str) else self.detail.worded(translate, clock)

    def worded(self, translate: Callable[[str], str] = str, clock: Clock = _plain_time) -> str:
        """Return the sentence and, on the lines after it, the detail."""
        return "\n".join(filter(None, (self.sentence(translate, clock), self.worded_detail(translate, clock))))

    def __str__(self) -> str:
        return self.worded()


def english(code: Code | None) -> str:
    """Return a code as scripts and models read it, and nothing for None."""
    return code.worded() if code else ""


def phrase_of(code: Code | None) -> Phrase | None:
    return code.phrase if code else None
