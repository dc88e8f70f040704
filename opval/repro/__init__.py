"""Programs that show a failure without opval, written from the calls that an engine makes."""
