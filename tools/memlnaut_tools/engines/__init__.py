"""Compiles an engine, which is a Python file, into a program for a board's core 1."""
