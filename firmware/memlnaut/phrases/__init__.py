"""Listens to notes, learns them, and answers."""
