"""The menu bar, and the commands in its menus."""
