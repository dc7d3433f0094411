"""Images, lists, database layouts, and one module per outside format."""
