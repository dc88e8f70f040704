"""A whole run: tasks go to the workers, and their results to the reports."""
