"""What `memlnaut train` does: plan a network, have the board train it, and report."""
