"""The contact sheet: many images at once."""
