"""One module a verb. Each defines a click command of its own name."""
