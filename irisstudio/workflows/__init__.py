"""Jobs over many images, with progress and cancel. The window, the command line and the API all run these."""
