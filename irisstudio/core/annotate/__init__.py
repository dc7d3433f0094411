"""What a person's annotation needs: a project's classes and attributes, and the edits that the tools make."""
