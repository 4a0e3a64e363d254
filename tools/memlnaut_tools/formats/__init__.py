"""The files that people bring and take away: examples, likes and models."""
