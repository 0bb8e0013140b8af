"""A small skill, as a user would have it on the disk."""

DESCRIPTION = "Writes release notes from the merged commits. Use it before a version is tagged."
SKILL = f"""---
name: release-notes
description: {DESCRIPTION}
---

# Release notes

1. List the commits since the last tag with `git log`.
2. Group them under **Added**, **Changed** and **Fixed**.
3. Follow the form in `forms/short.md`.
"""
FORM = "One line for each change."


def write_skill(parent, name="release-notes", more_keys=""):
    folder = parent / name
    (folder / "forms").mkdir(parents=True, exist_ok=True)
    text = SKILL.replace("release-notes", name)
    (folder / "SKILL.md").write_text(text.replace("\n---", f"\n{more_keys}\n---") if more_keys else text)
    (folder / "forms/short.md").write_text(FORM)
    return folder
