"""What oneDNN 3.0 to 3.13 prints under ONEDNN_VERBOSE."""
