"""Charts, tables, exported figures and the report. Matplotlib is imported only when something is drawn."""
