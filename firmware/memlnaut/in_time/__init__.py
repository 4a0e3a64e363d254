"""Gestures that are recognised, and phrases that are answered. RP2350 only."""
