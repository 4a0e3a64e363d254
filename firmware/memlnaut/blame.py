"""Lays a refusal at the line of board.py that caused it."""


class Blame:
    """Within `with Blame("MIDI"):`, a refusal is laid at that name's line, or one entry's."""

    def __init__(self, name: str, entry: str = "") -> None:
        self._name = name
        self._entry = entry

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, (ValueError, TypeError)):
            line = _line_of(self._name, self._entry)
            place = f"board.py, line {line}" if line else "board.py"
            raise ValueError(f"{place}: {self._name}: {error}")


def _line_of(name: str, entry: str) -> int:
    """Where `name` is last set, or where its entry is. 0 if the source is not on the flash."""
    found, inside = 0, False
    try:
        with open("/board.py") as file:
            for number, line in enumerate(file, 1):
                code = line.split("#")[0].replace("'", '"')
                if code[:1].strip():
                    inside = code.split("=")[0].split(":")[0].strip() == name
                    found = number if inside else found
                if entry and (inside or code.startswith(name + "[")) and f'"{entry}"' in code:
                    found = number
    except OSError:
        pass
    return found
