"""Runs the machine code that mpy-cross emits, and counts its modelled cycles."""
