"""Arrays in, values out: no Qt, no printing, no user files."""
