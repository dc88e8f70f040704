"""Checking one case: its data in guarded memory, and a verdict on what comes back."""
