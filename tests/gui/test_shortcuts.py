"""docs/shortcuts.md is made from the menus. After changing a key, run this file with WRITE_SHORTCUTS=1."""

import os
from collections import Counter
from pathlib import Path

from PySide6.QtGui import QKeySequence

from irisstudio.gui.shell.help.shortcuts import shortcuts
from irisstudio.gui.shell.workspaces import WORKSPACES

PAGE = Path(__file__).parents[2] / "docs/shortcuts.md"
HEAD = """# Keyboard shortcuts

F1 shows these in the window, and Ctrl+K finds any command by name. The keys of the File, Edit, View, Layers and Help
menus work everywhere. A tab's keys are in the Tools menu, and work while that tab is in front. On macOS, Ctrl is Cmd.
[The window](window.md#keys) says which keys a field or a list keeps for itself.
"""


def test_no_key_does_two_things_and_the_page_lists_them_all(ui):
    style = QKeySequence.SequenceFormat.PortableText
    listed = shortcuts(ui.window.menu_bar.everywhere(), style)
    everywhere = list(listed.values())
    for workspace_id, tab in WORKSPACES.items():
        title = tab.title
        here = shortcuts({title: ui.window.view.open_workspace(workspace_id).menu_actions}, style)
        keys = Counter(key for rows in (*everywhere, *here.values()) for _, keys in rows for key in keys.split(", "))
        assert [key for key, uses in keys.items() if uses > 1] == [], title
        listed |= here
    ui.settle()
    page = HEAD + "".join(
        f"\n## {title}\n\n| Keys | Action |\n|---|---|\n"
        + "".join(f"| `{keys.replace(', ', '`, `')}` | {text} |\n" for text, keys in rows)
        for title, rows in listed.items()
    )
    if os.environ.get("WRITE_SHORTCUTS"):
        PAGE.write_text(page, "utf-8")
    assert PAGE.read_text("utf-8") == page, __doc__
