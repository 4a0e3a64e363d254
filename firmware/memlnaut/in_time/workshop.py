"""Sees that the watcher and the answerer have their models, by one job at a time."""

from micropython import const, stack_use
from nisps.kernels.on_demand import fetch_compiler, release_compiler

from .. import flash, parts
from ..arena import FOR_RINGS
from ..heap import Borrowed, Packed
from .pool import Pool
from .records import model_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..gestures import Gestures
    from ..store import Store

FAMILIES = ("gestures", "phrases")
# The words of the shortest program that is not left to the heap.
_TO_TRAIN = const(400)
_TO_PLAY = const(180)
_DEEPER = const(1_800)  # bytes of stack
_FIRST_TICKS = const(40)  # of a song, in which its values go out and its page is drawn
_QUIET_TICKS = const(400)  # of the dial and of teaching, before training takes their memory


class Workshop:
    """`players` has each family's, or None. There is a `loan` while the instrument has made way
    for training. `breathe` keeps the mapping playing through a long stretch of a job."""

    def __init__(
        self, store: "Store", gestures: "Gestures", screen: "Any", breathe: "Callable[[], None]"
    ) -> None:
        self._store, self._gestures, self._screen, self._breathe = store, gestures, screen, breathe
        self.players: dict[str, Any] = dict.fromkeys(FAMILIES)
        self.loan: Any = None
        self.is_due = False
        self._job: Any = None
        self._busy_with = ""  # the family that the job is for
        self._wanted: dict[str, str | None] = dict.fromkeys(FAMILIES)
        self._failure: Any = None  # which is told once the job has let go of its memory
        self._failed: set[str] = set()
        self._wait = self._likes = 0
        self._least_stack = 1 << 29
        self._is_cramped = False  # so that loading too needs the heap of the screen's pages
        self._is_screen_away = False
        # The two models have it from either end.
        self._words: Any = store.arena.for_models if store.arena else ()
        self._pools: dict[str, Pool] = {}

    def is_settled(self) -> bool:
        """Whether it has nothing to load or to learn."""
        return not (self._job or self.is_due or self.loan or self._is_screen_away)

    def follow(self, family: str, player: "Any", is_new_song: bool) -> None:
        wanted = player and model_of(player.record)
        if wanted != self._wanted[family]:
            self.put_off(family)
            self._drop(family)
            if None in (wanted, self._wanted[family]):  # the other's share changes
                self.put_off()
                self.drop_models()
        if wanted != self._wanted[family] or is_new_song:
            self.try_again(family)
        if is_new_song:
            self._wait = _FIRST_TICKS
        self.players[family], self._wanted[family] = player, wanted

    def try_again(self, family: str) -> None:
        self._failed.discard(family)
        self.is_due = True

    def put_off(self, family: str = "") -> None:
        """Ends that family's job, or any. It starts again later."""
        if self._job is not None and family in ("", self._busy_with):
            job, self._job, self.is_due = self._job, None, True
            job.close()

    def leave_song(self) -> None:
        self.put_off()
        if self.loan is not None:
            self.loan.give_back()

    def drop_models(self) -> None:
        for family in FAMILIES:
            self._drop(family)

    def work(self, has_time: bool) -> None:
        self._least_stack = min(self._least_stack, stack_use())
        if self._wait:
            self._wait -= 1
        elif self._job is not None:
            if self.loan is not None and not self._is_dial_still():
                self.put_off()
            elif has_time and not self._store.mapper.learning and self._is_shallow():
                self._advance()
        elif self._failure is not None:
            self._tell_of_failure()
        elif self.loan is not None:
            self._store.visits += 1
            self.loan.give_back()
            self.loan = None
            if self._store.arena is not None and self._screen is not None:
                self._store.arena.hold_programs(True)
            self._store.changes += 1
        elif self._is_screen_away and not (self.is_due and self._is_dial_still()):
            self._bring_screen_back()
        elif self.is_due and not self._store.mapper.unfinished:
            self._choose()

    def _advance(self) -> None:
        if next(self._job, None) is not False:
            self._store.visits += 1

    def _is_shallow(self) -> bool:
        """A job needs most of the stack, so it waits if the tick has landed on a command."""
        return stack_use() < self._least_stack + _DEEPER

    def _is_dial_still(self) -> bool:
        return self._screen is None or self._screen.idle_ticks >= _QUIET_TICKS

    def _drop(self, family: str) -> None:
        player = self.players[family]
        if player is not None and player.model is not None:
            player.drop_model()
            self.is_due = True

    def _choose(self) -> None:
        """Loading comes before training, which takes long."""
        waiting = []
        for family, player in self.players.items():
            if self._wanted[family] and family not in self._failed and not player.is_taught():
                if player.model is None:
                    path = parts.path_of(self._wanted[family])
                    waiting.append((not (player.record["model"] or flash.exists(path)), family))
        self.is_due = bool(waiting)
        if not waiting:
            release_compiler()
            return
        must_train, family = max(waiting)
        if must_train and not self._make_way():
            must_train, family = min(waiting)
            if must_train:
                self._bring_screen_back()
                self._wait = 0 if self._is_screen_away else _QUIET_TICKS
                return
        if self._is_cramped:
            self._send_screen_away()
        self._store.visits += 1
        with Packed():
            fetch_compiler()
        self._job, self._busy_with = self._provide(family), family

    def _make_way(self) -> bool:
        """Training needs the heap of the models, the screen's pages, the sound and the mapper's
        lesson."""
        mapper = self._store.mapper
        is_quiet, self._likes = self._likes == mapper.likes_revision, mapper.likes_revision
        if mapper.learning or mapper.jolting or not (is_quiet and self._is_dial_still()):
            return False
        self.drop_models()
        self._pools.clear()
        if self._store.arena is not None and self._screen is not None:
            self._store.arena.hold_programs(False)
        with Borrowed():
            from .loan import Loan
        self.loan = Loan(self._store, self.put_off)
        self._send_screen_away()
        self._store.changes += 1  # for the sound, which follows the loan
        return True

    def _send_screen_away(self) -> None:
        if self._screen is not None:
            self._is_screen_away = True
            self._screen.make_way()

    def _pool_for(self, family: str) -> Pool:
        is_last = family == FAMILIES[1]
        other = FAMILIES[not is_last]
        is_there = self.players[other] is not None and self.players[other].model is not None
        taken = self._pools[other].used if is_there else 0
        size = len(self._words)
        words = self._words[taken:] if is_last else self._words[: size - taken]
        shares = self._wanted[other] is not None and not self.loan
        if not (shares or self.loan):
            words = words[:-FOR_RINGS]
        self._pools[family] = Pool([words], is_last, size // 2 if shares else 4 * size)
        pool, arena = self._pools[family], self._store.arena
        if self.loan is not None and self._screen is not None:
            pool.ints, pool.fewest_ints = [memoryview(self._screen.shapes)], _TO_TRAIN
        elif arena is not None:
            pool.ints, pool.fewest_ints = list(arena.for_programs[is_last]), _TO_PLAY
        return pool

    def _bring_screen_back(self) -> None:
        if self._is_screen_away:
            self._store.visits += 1
            self._wait = _QUIET_TICKS  # in case that it fails
            with Packed(hurry=True):
                self._is_screen_away = not self._screen.come_back()
            self._wait = 0

    def _provide(self, family: str) -> "Any":
        failure = None
        try:
            with Borrowed():
                from .lessons import Building, provide
            pool = self._pool_for(family)
            yield from provide(
                family,
                self.players[family],
                self._gestures,
                self.loan,
                Building(pool, self._breathe),
            )
        except Exception as error:  # whatever is wrong, it must not be tried at every tick
            failure = error
        self._job, self.is_due = None, True
        if isinstance(failure, MemoryError) and self._screen and not self._is_screen_away:
            self._is_cramped = True
        elif failure is not None:
            self._failed.add(family)
            self._failure = family, failure, self.loan is not None

    def _tell_of_failure(self) -> None:
        (family, error, was_training), self._failure = self._failure, None
        self._gestures.announce(b"no " + family.encode())
        text = f"This song's {family} cannot be played: {flash.explain(error)}"
        if isinstance(error, MemoryError):
            if was_training:
                flash.write_json(flash.TO_LEARN, [family, self.players[family].record])
            text = f"There is no room for this song's {family} now: restart the board"
        self._store.notices.add(text)
