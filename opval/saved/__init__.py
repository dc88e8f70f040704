"""Runs that `--jsonl` saved: their format, and reading, merging and rerunning them."""
