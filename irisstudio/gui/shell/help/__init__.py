"""The Help menu: the manual, the shortcut sheet, the command palette and the log."""
