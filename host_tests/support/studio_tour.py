"""What the studio asks of a board, with no server around it."""

from memlnaut_tools.operations import songs
from memlnaut_tools.studio.bulletin import Bulletin
from memlnaut_tools.studio.mirror import Mirror


class Tour:
    def __init__(self, board):
        self.board, self.bulletin = board, Bulletin()
        self.bulletin.tell = self._hear
        self.mirror = Mirror(board, self.bulletin)
        board.shed()
        self.act()

    def _hear(self, **event):
        assert "warning" not in event

    def act(self, *actions):
        self.mirror.exchange(list(map(list, actions)), True)

    def draw(self, tiles):
        for _ in range(tiles):
            self.mirror.picture.fetch_some(self.board.link)
            self.act()

    def teach(self):
        """Leaves one like, at (0.9, 0.1), whose first output is full."""
        inputs = len(self.bulletin["live"]["position"])

        def point(*place):
            return "point", [*place, 0.5][:inputs], True, True

        def on_like(action, index):
            return action, self.bulletin["likes"]["seen"], index

        self.act(
            ("turn", "learning_rate", 0), point(0.2, 0.2), ["like"], point(0.6, 0.6), ["like"]
        )
        self.act(on_like("visit_like", 0), point(0.9, 0.1), on_like("move_like", 0))
        self.act(("set_output", 0, 65535), on_like("edit_like", 1))
        self.act(on_like("remove_like", 0), ["release"])
        assert len(self.bulletin["likes"]["likes"]) == 1

    def do(self, operation, *arguments):
        self.board.shed()
        operation(self.board, *arguments)
        self.board.shed()
        self.mirror.outdate()
        self.act()

    def keep_songs(self):
        """Leaves the one song "b", which is playing."""
        self.do(songs.set_route, 1, {"name": "cutoff", "cc": 74})
        self.do(songs.set_source, "typed")
        self.do(songs.save, "a", False)
        self.do(songs.set_order, ["a"])
        self.do(songs.rename, "a", "b")
        self.do(lambda board: board.change("filing.forget"))
        self.do(songs.load, "b")
        assert self.bulletin["songs"]["set"] == ["b"] and not self.bulletin["notices"]
