"""Finding out why one case fails, by running variations of it."""
