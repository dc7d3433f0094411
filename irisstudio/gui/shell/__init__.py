"""The frame around the workspaces: the window, its menus, the status bar and the image list."""
