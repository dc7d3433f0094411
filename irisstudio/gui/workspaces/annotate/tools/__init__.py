"""The mouse tools that only Annotate has."""
