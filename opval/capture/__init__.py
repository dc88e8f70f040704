"""Recording what a real program computes, as a batch."""
