"""Benchmarks of speed and of learning."""
