# Records that run several times, on views that slide along their buffers. The words are laid out
# once, and the instruction after them moves their operands on and goes back.

import micropython
from micropython import const

from .instructions import Instruction
from .views import Buffer, View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32, uint

    from .program import Program

_NEXT = const(3)
_OPERANDS = const(4)
# The numbers of a turn. Each move is stride << _PLACE_BITS | how far back the operand is.
_TURNS = const(5)
_FIRST_TURN = const(6)
_DIRECTION = const(7)
_STANDING = const(8)  # the turn that the operands are at, which a fault may have left anywhere
_BODY = const(9)  # how far back it starts
_MOVES = const(10)
_PLACE_BITS = const(12)

_MOST_MOVES = const(245)
_LARGEST_STRIDE = const(0x3FFFF)
_LARGEST_OFFSET = const(0x7FFFFF)
_CYCLES = const(400)


class Loop:
    """The records of its `with` block run `turns` times. Views are checked for overlaps as they
    lie at turn 0, and for their buffers' ends at every turn."""

    def __init__(self, p: "Program", turns: int, backwards: bool = False) -> None:
        if turns < 1:
            raise ValueError("a loop needs at least one turn")
        self._p, self._turns, self._backwards = p, turns, backwards
        self._windows: list[tuple[Buffer, int]] = []
        self._counter = p.vector()
        self._mark = f"turn {self._counter.offset}"

    def slide(self, view: View, stride: int) -> View:
        """`view` at turn 0, which lies `stride` words further on at each turn."""
        if not stride or self._turns == 1:
            return view
        window = Buffer(view.buffer.name, view.end(self._p.most))
        window.home, window.places = view.buffer, []
        window.array = view.buffer.array or view.buffer  # type: ignore[assignment]
        self._windows.append((window, stride))
        return View(window, view.offset, view.cols, view.rows, view.pitch, view.step)

    def __enter__(self) -> "Loop":
        if self._turns > 1:
            self._p.copy(self._counter, 0)
            self._p.skip_unless(self._counter, self._mark)
            self._p.lay(self._begin)
        return self

    def __exit__(self, *_: object) -> None:
        if self._turns > 1:
            self._p.mark(self._mark)
            self._p.lay(self._end)

    def _begin(self, at: int, price: int) -> None:
        self._start, self._price = at, price

    def _end(self, at: int, price: int) -> Instruction:
        last, moves = self._turns - 1, []
        for window, stride in self._windows:
            end, home = window.size + last * stride, window.home
            if not (home and 0 < stride <= _LARGEST_STRIDE) or end > min(
                home.size, _LARGEST_OFFSET
            ):
                raise ValueError(f"a loop slides {window.name} too far")
            for place in window.places:
                if place < self._start:
                    raise ValueError(f"a view of {window.name} is used before its loop")
                moves.append(stride << _PLACE_BITS | at - place)
        if len(moves) > _MOST_MOVES or at - self._start >> _PLACE_BITS:
            raise ValueError("a loop has too many records")
        order = [last, -1] if self._backwards else [0, 1]
        numbers = [self._turns] + order + [0, at - self._start] + moves
        made = Instruction("turn", self._counter, (self._counter,), numbers)
        made.kernel, made.cycles = _turn, _CYCLES
        # A part of a run then takes in this instruction only if all the turns fit.
        made.surcharge = last * (price - self._price + _CYCLES)
        return made


@micropython.viper
def _turn(table: object, code: ptr32, at: int) -> int:
    counter = ptr32(table[code[at + _OPERANDS] >> 1 & 127])
    place = code[at + _OPERANDS] >> 8
    done = counter[place]
    if uint(done) < uint(code[at + _TURNS]):
        counter[place] = done + 1
        turn = code[at + _FIRST_TURN] + done * code[at + _DIRECTION]
        moved = turn - code[at + _STANDING] << 8
        code[at + _STANDING] = turn
        for index in range(at + _MOVES, at + (code[at] >> 8 & 255)):
            place = at - (code[index] & (1 << _PLACE_BITS) - 1)
            code[place] += (code[index] >> _PLACE_BITS) * moved
        code[_NEXT] = at - code[at + _BODY]
    return 0
