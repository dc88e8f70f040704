"""One module per driver, each with a `forward(case, call)`."""
