"""What a tick does last, and seldom, as it uses the flash or the heap."""

import machine
import micropython
from micropython import const

from .gestures import NO_PROGRAM, Gestures
from .heap import IS_ROOMY, Packed, borrow
from .refusals import NoRoom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .store import Store

_FIRST_TICKS = const(12)  # of a song, which go to sending its values
_SHALLOW = const(2_400)  # bytes of a Pico's stack in use, on top of which a load has room
_PATIENCE = const(200)  # ticks


class Errands:
    def __init__(self, store: "Store", gestures: Gestures) -> None:
        self._store, self._gestures = store, gestures
        self._generation = self._age = self._waited = 0

    def run(self) -> None:
        gestures = self._gestures
        if gestures.forget_is_due:
            gestures.forget_is_due = False
            try:  # here, as one more call would leave a Pico too little stack
                gestures.forget()
            except OSError as error:
                self._store.notices.add(f"Nothing was forgotten. {error}")
        elif (
            gestures.wanted_song or gestures.wanted_steps or gestures.wanted_program != NO_PROGRAM
        ):
            # The tick may have landed on top of a command, which will soon be over.
            self._waited += 1
            if IS_ROOMY or self._waited > _PATIENCE or micropython.stack_use() < _SHALLOW:
                self._change_song()
        elif self._store.mapper.unfinished and not self.is_lent():
            self._finish_mapper()
        elif gestures.job is not None:
            self._work()
        else:
            gestures.errand_is_due = False

    def is_lent(self) -> bool:
        """Whether the mapper is unfinished only because training has some of its memory."""
        company = self._store.company
        return company is not None and company.workshop.loan in self._store.mapper.unfinished

    def _change_song(self) -> None:
        store, gestures, name = self._store, self._gestures, self._gestures.wanted_song
        wanted = gestures.wanted_program, gestures.wanted_steps
        gestures.wanted_program, gestures.wanted_steps = NO_PROGRAM, 0
        gestures.wanted_song, self._waited = "", 0
        try:
            if not name:
                name = borrow("songs").choose(store, *wanted)
                if name == store.settings.slot:  # as a sequencer asks each time that it starts
                    return
            rescued = borrow("loading").load(store, name)
            gestures.announce(b"loaded, old kept" if rescued else b"loaded")
        except NoRoom:
            borrow("loading").put_off(store, name)
            machine.reset()  # a soft one cannot be had from a callback
        except (OSError, ValueError) as error:
            store.notices.add(str(error))

    def _finish_mapper(self) -> None:
        store = self._store
        if self._generation != store.generation:
            self._generation, self._age = store.generation, 0
        self._age += 1
        if self._age > _FIRST_TICKS:
            store.visits += 1
            with Packed(store.arena, True):
                store.mapper.finish_some()

    def _work(self) -> None:
        job, self._gestures.job = self._gestures.job, None
        try:
            next(job)  # type: ignore[arg-type]
            self._gestures.job = job
        except StopIteration:
            pass
        except (OSError, ValueError) as error:
            self._store.notices.add(str(error))
