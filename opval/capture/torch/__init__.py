"""Recording the operators that a PyTorch program calls."""
