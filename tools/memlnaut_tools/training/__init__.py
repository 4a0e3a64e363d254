"""Around a model: planning a run for the board, scoring it, and readying it to play or export."""
