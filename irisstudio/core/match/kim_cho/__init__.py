"""Kim and Cho's matcher, and its zero-crossing baseline."""
