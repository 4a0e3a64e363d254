"""Editing one line at the virtual board's prompt, over the serial line as a board does."""

import codecs
from collections.abc import Callable

from .console import Console

# With nothing typed these are commands to the REPL; Ctrl-C is one at any time.
CTRL_A, CTRL_B, CTRL_C, CTRL_D, CTRL_E = "\x01", "\x02", "\x03", "\x04", "\x05"
COMMANDS = (CTRL_A, CTRL_B, CTRL_C, CTRL_D, CTRL_E)
UP, DOWN, RIGHT, LEFT, DELETE = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[3~"
HOME = (CTRL_A, "\x1b[H", "\x1b[1~")
END = (CTRL_E, "\x1b[F", "\x1b[4~")


class LineEditor:
    def __init__(self, console: Console, complete: Callable[[str], str]) -> None:
        self._console = console
        self._complete = complete
        self._history: list[str] = []
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._previous = ""

    def _character(self) -> str:
        while not (character := self._decoder.decode(self._console.read(1))):
            pass
        return character

    def _key(self) -> str:
        key = self._character()
        if key == "\n" and self._previous == "\r":
            key = self._character()
        if key == "\x1b":
            key += self._character()
            while key[1] in "[O" and (len(key) == 2 or not "@" <= key[-1] <= "~"):
                key += self._character()
            key = key.replace("\x1bO", "\x1b[")
        self._previous = key
        return key

    def read(self, prompt: str) -> str:
        """The line, or one of COMMANDS."""
        self._console.write(prompt)
        before = after = ""
        recalled = len(self._history)
        while (key := self._key()) not in ("\r", "\n"):
            if key == CTRL_C or (key in COMMANDS and not before + after):
                return key
            if key in (UP, DOWN):
                recalled = min(max(recalled + (1 if key == DOWN else -1), 0), len(self._history))
                edited = ([*self._history, ""][recalled], "")
            else:
                edited = self._edit(key, before, after)
            if not after and not edited[1] and edited[0].startswith(before):
                self._console.write(edited[0][len(before) :])
            else:
                back = "\b" * len(edited[1])
                self._console.write(f"\r{prompt}{edited[0]}{edited[1]}\x1b[K{back}")
            before, after = edited
        self._console.write("\r\n")
        if (before + after).strip():
            self._history.append(before + after)
        return before + after

    def _edit(self, key: str, before: str, after: str) -> tuple[str, str]:
        """The text on each side of the cursor after `key`."""
        if key in ("\b", "\x7f"):
            return before[:-1], after
        if key in (DELETE, CTRL_D):
            return before, after[1:]
        if key == LEFT:
            return before[:-1], before[-1:] + after
        if key == RIGHT:
            return before + after[:1], after[1:]
        if key in HOME:
            return "", before + after
        if key in END:
            return before + after, ""
        if key == "\t":
            return before + (self._complete(before) if before.strip() else "    "), after
        return (before + key if key.isprintable() else before), after
