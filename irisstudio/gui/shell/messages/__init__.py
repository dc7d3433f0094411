"""What the window tells the user: banners, the status bar and the demo's notes."""
