"""The parts of `memlnaut bridge`."""
