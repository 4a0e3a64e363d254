"""Sound, for a board that has AUDIO. Only what a tick needs stays in memory."""
