"""The commands of a review, with their keys. The keys work while the diff has the focus."""

from golutra_py.gui.language.wording import translate


def review_keys() -> dict[str, tuple[str, str]]:
    """Return each command's text and keys by its name, in the order of the menu.

    No plain letter changes a file, since someone may type here who meant the chat.
    """
    return {
        "comment": (translate("Review", "Comment"), "C"),
        "delete_comment": (translate("Review", "Delete or resolve the comment"), "Del"),
        "send": (translate("Review", "Send the comments…"), "Ctrl+Return"),
        "copy": (translate("Review", "Copy"), "Ctrl+C"),
        "copy_path": (translate("Review", "Copy the file's path"), "Y"),
        "copy_place": (translate("Review", "Copy the full path and line"), "Shift+Y"),
        "open_in_editor": (translate("Review", "Open in editor"), "O"),
        "edit_lines": (translate("Review", "Edit these lines…"), "Ctrl+E"),
        "next_change": (translate("Review", "Next change"), "N"),
        "previous_change": (translate("Review", "Previous change"), "P"),
        "next_file": (translate("Review", "Next file"), "]"),
        "previous_file": (translate("Review", "Previous file"), "["),
        "find": (translate("Review", "Find"), "/"),
        "viewed": (translate("Review", "Mark the file as viewed, or not"), "V"),
        "fold": (translate("Review", "Fold or unfold the file"), "X"),
        "unfold_all": (translate("Review", "Show all these unchanged lines"), "E"),
        "revert_hunk": (translate("Review", "Revert this hunk"), "Ctrl+R"),
        "revert_file": (translate("Review", "Revert the file"), "Ctrl+Shift+R"),
        "side_by_side": (translate("Review", "Side by side, or unified"), "S"),
        "tree": (translate("Review", "Show or hide the file tree"), "T"),
        "widen": (translate("Review", "Fill the window, or show the chat"), "W"),
        "reviewed": (translate("Review", "Mark all as reviewed"), "Alt+V"),
    }
