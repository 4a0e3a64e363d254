"""Has the link to the board: does what the tabs ask in order, watches it, and finds it again."""

import gc
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from memlnaut_tools.errors import CommandError
from memlnaut_tools.link.connection import BoardError, LinkLost
from memlnaut_tools.operations.instrument import Instrument, instrument
from memlnaut_tools.studio.bulletin import Bulletin
from memlnaut_tools.studio.mirror import Mirror
from memlnaut_tools.studio.virtual import VirtualParts

Action = list[Any]

# Seconds from one exchange to the next.
_SHORTEST, _WHILE_IT_MOVES, _AT_REST, _UNWATCHED = 0.012, 0.03, 0.1, 0.5
_MOVES_FOR = 0.5
# Of the link's time, that goes on the picture.
_SHARE_OF_TILES, _SHARE_WHILE_PLAYED = 0.4, 0.15
_LONGEST_TILE, _TILE_GIVES_WAY = 1.0, 0.5  # seconds
_RETRY_SECONDS = 0.5
_MOST_WAITING = 1000
_OUT_OF_DATE = "The board's firmware is older than the studio: run `memlnaut deploy --board NAME`."


@dataclass
class Job:
    """One that has a `title` may change anything, and the tabs are told that it is under way."""

    work: Callable[[Instrument], Any]
    title: str = ""
    stops_play: bool = False  # so that nothing can be asked meanwhile
    may_change_songs: bool = True
    outcome: Future[Any] = field(default_factory=Future)


class Desk:
    """`serve` takes its caller's thread. Any other may `add`."""

    def __init__(self, port: str | None, bulletin: Bulletin) -> None:
        self._port, self._bulletin = port, bulletin
        self.virtual = VirtualParts(bulletin)
        self.wants_every_value = False
        self.heard_at = time.monotonic()
        self._waiting: deque[Action | Job] = deque()
        self._changed = threading.Condition()
        self._refusal: str | None = "The board is not connected yet."
        self._link: dict[str, Any] = {}
        self._moved_at = 0.0
        self._show(state="lost", reason="Looking for the board.")

    def add(self, wish: Action | Job) -> None:
        """Nothing is kept for a board that is away, as it would then be out of its time."""
        with self._changed:
            if self._refusal or len(self._waiting) >= _MOST_WAITING:
                raise CommandError(self._refusal or "The board is busy.")
            if self._waiting and _supersedes(wish, self._waiting[-1]):
                self._waiting.pop()
            self._waiting.append(wish)
            self._changed.notify()

    def serve(self, stop: threading.Event, on_connecting: Callable[[], None]) -> None:
        """Raises if the board cannot be had at first, and calls `on_connecting` if it can."""
        has_connected = False
        while not stop.is_set():
            try:
                with instrument(self._port) as board:
                    mirror = self._meet(board)
                    if not has_connected:
                        has_connected = True
                        gc.freeze()  # or a full collection would take long enough to be heard
                        on_connecting()
                    self._attend(board, mirror, stop)
            except CommandError as error:
                if not has_connected:
                    raise
                is_cable = isinstance(error, LinkLost)
                reason = "The board has gone. Check its cable." if is_cable else error.message
                self._show(state="lost", reason=reason)
                self._refuse_all(reason)
                stop.wait(_RETRY_SECONDS)
        self._refuse_all("The studio is stopping.")

    def _meet(self, board: Instrument) -> Mirror:
        board.shed()
        try:
            name = board.link.call("viewing.song")["name"]
        except BoardError as error:
            raise CommandError(_OUT_OF_DATE) if error.kind == "ImportError" else error from None
        self.virtual.attach(board.link.transport)
        # A Pico may have no joystick wired, and its pins' noise would then take the position.
        leases = not self.virtual.board and name != "memlnaut"
        self.wants_every_value, mirror = True, Mirror(board, self._bulletin)
        self._exchange(mirror, [])
        self._refusal = None
        self._show(state="ready", port=board.link.port, leases=leases)
        return mirror

    def _attend(self, board: Instrument, mirror: Mirror, stop: threading.Event) -> None:
        tile_is_due = 0.0
        while not stop.is_set():
            began = time.monotonic()
            actions, job = self._take()
            if actions or not job or not job.title:
                self._exchange(mirror, actions)
            if job:
                self._waiting.popleft()  # only now, so that it is answered if the link has gone
                self._do(job, board, mirror)
            is_drawing = bool(self._bulletin.readers) and mirror.picture.is_stale
            asked = time.monotonic()
            if is_drawing and asked >= tile_is_due + _TILE_GIVES_WAY * bool(self._waiting):
                with self._short_of_memory(False):
                    mirror.picture.fetch_some(board.link)
                share = _SHARE_WHILE_PLAYED if actions else _SHARE_OF_TILES
                tile_is_due = asked + min((time.monotonic() - asked) / share, _LONGEST_TILE)
            self._rest(began, is_drawing)
        self._exchange(mirror, [["end_jolt"], ["let_go"], ["release"]])
        board.shed()

    def _take(self) -> tuple[list[Action], Job | None]:
        """The actions before the first job, and that, which stays in the queue."""
        actions: list[Action] = []
        with self._changed:
            while self._waiting:
                if isinstance(wish := self._waiting[0], Job):
                    return actions, wish
                actions.append(wish)
                self._waiting.popleft()
        return actions, None

    def _rest(self, began: float, is_drawing: bool) -> None:
        readers = self._bulletin.readers
        is_lively = time.monotonic() < self._moved_at + _MOVES_FOR
        period = _WHILE_IT_MOVES if is_lively else _AT_REST if readers else _UNWATCHED
        if is_drawing or any(reader.wants_midi for reader in readers):
            period = _SHORTEST
        with self._changed:
            self._changed.wait_for(lambda: self._waiting, began + period - time.monotonic())
            if self._waiting and isinstance(self._waiting[0], Job):
                return
        time.sleep(max(0.0, began + _SHORTEST - time.monotonic()))

    def _exchange(self, mirror: Mirror, actions: list[Action]) -> None:
        afresh, self.wants_every_value = self.wants_every_value, False
        with_midi = not afresh and any(reader.wants_midi for reader in self._bulletin.readers)
        with self._short_of_memory(bool(actions)):
            if mirror.exchange(actions, with_midi):
                self._moved_at = time.monotonic()
        self.virtual.follow()
        self.heard_at = time.monotonic()

    @contextmanager
    def _short_of_memory(self, is_told: bool) -> Iterator[None]:
        """A board may be, for a while, as it learns gestures."""
        try:
            yield
        except BoardError as error:
            if error.kind != "MemoryError":
                raise
            if is_told:
                self._bulletin.tell(warning=error.message)
            time.sleep(_RETRY_SECONDS)

    def _do(self, job: Job, board: Instrument, mirror: Mirror) -> None:
        """The tabs have what it changed before they hear that it is done."""
        ready, failure, value = self._link, None, None
        if job.stops_play:
            self._refuse_all(f"The board is busy: {job.title.lower()}.")
        if job.title:
            self._show(**ready | {"state": "busy", "reason": job.title, "halts": job.stops_play})
        try:
            try:
                if job.title:
                    board.shed()
                value = job.work(board)
            except LinkLost:
                raise
            except Exception as error:  # One task's fault is no reason to stop the music.
                failure = error
            if job.title:
                board.shed()
                mirror.outdate(job.may_change_songs)
                self._exchange(mirror, [])
                self._refusal = None
                self._show(**ready)
        except BaseException as error:
            failure = error if isinstance(error, CommandError) else CommandError("It was stopped.")
            raise
        finally:
            if failure:
                job.outcome.set_exception(failure)
            else:
                job.outcome.set_result(value)

    def _refuse_all(self, reason: str) -> None:
        with self._changed:
            self._refusal = reason
            while self._waiting:
                if isinstance(wish := self._waiting.popleft(), Job):
                    wish.outcome.set_exception(CommandError(reason))

    def _show(self, **link: Any) -> None:
        self._link = link
        self._bulletin.post("link", link)


def _supersedes(wish: Action | Job, last: Action | Job) -> bool:
    """Of a run of moves of one thing, only the last matters. A jump starts a new run."""
    if isinstance(wish, Job) or isinstance(last, Job) or wish[0] != last[0]:
        return False
    if wish[0] == "point":
        return not (wish[3] or last[3])
    return wish[0] in ("set_output", "turn") and wish[1] == last[1]
