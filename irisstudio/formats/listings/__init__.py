"""Which images a folder or a list holds, and whose eyes they show."""
