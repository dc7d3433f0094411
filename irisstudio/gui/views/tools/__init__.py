"""The mouse tools that edit a segmentation in any view."""
