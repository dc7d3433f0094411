"""Starting the window, and what keeps it quick."""
