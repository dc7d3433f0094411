"""The Texture workspace: patches, quality models and application points."""
