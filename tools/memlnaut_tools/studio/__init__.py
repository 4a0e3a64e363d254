"""`memlnaut studio`: a page in a browser, as a view of the board and a controller for it.

`server` has a thread of its own, and `desk` has the main thread and the link to the board.
Requests go from the one to the other as `actions` and `tasks`, and news comes back by `bulletin`.
"""
