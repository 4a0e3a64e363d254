# The names of a classifier's classes.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def class_names(classes: "Any") -> tuple[str, ...]:
    if not isinstance(classes, (tuple, list)) or len(classes) < 2:
        raise ValueError("classes must list at least two names")
    if not all(isinstance(name, str) and name for name in classes):
        raise ValueError("each class must be named by text that is not empty")
    if len(set(classes)) != len(classes):
        raise ValueError("the names of the classes must differ")
    return tuple(classes)


def index_of(label: "Any", classes: tuple[str, ...]) -> int:
    if label not in classes:
        raise ValueError(f"unknown label {label!r}: use one of {', '.join(classes)}")
    return classes.index(label)
