"""Planning a run: its settings, and which cases it checks."""
