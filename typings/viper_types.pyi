# Viper's annotations are casts as well as types: a `ptr32` parameter takes any buffer, and an
# `object` can be indexed through a cast or called. Only Any allows all of that.
from typing import Any

ptr8: Any
ptr16: Any
ptr32: Any
uint: Any
object: Any
