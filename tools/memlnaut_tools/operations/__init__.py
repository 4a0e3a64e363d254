"""What can be done with a board, whether a command, the bridge or the studio asks for it.

They report through `audience`, and refuse with a CommandError.
"""
