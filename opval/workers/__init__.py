"""The processes in which a library runs, so that its faults stay there."""
