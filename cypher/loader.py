"""Reads statements from their files. The only text ever put into one is a checked list of relationship types."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

Direction = Literal["out", "in", "both"]

_ROOT = Path(__file__).parent
_TYPE = re.compile(r"[A-Z][A-Z0-9_]{0,31}")
_ANY_EDGE = "-[r:$any($types)]-"


@cache
def _text(name: str) -> str:
    return (_ROOT / f"{name}.cypher").read_text(encoding="utf-8")


@lru_cache(maxsize=1024)
def statement(name: str, types: tuple[str, ...] | None = None, direction: Direction = "both") -> str:
    """The statement in `<name>.cypher`, with `-[r:$any($types)]-` narrowed to these types (None is all) and direction.

    Neo4j reads every edge of a node to test a type given as a parameter, and only the right ones when it is written.
    """
    if types is not None and not (types and all(_TYPE.fullmatch(type_) for type_ in types)):
        raise ValueError(f"{types!r} is not a list of relationship types")
    edge = "[r]" if types is None else f"[r:{'|'.join(f'`{type_}`' for type_ in types)}]"
    pattern = {"out": f"-{edge}->", "in": f"<-{edge}-", "both": f"-{edge}-"}[direction]
    return _text(name).replace(_ANY_EDGE, pattern)


def migrations() -> list[tuple[int, list[str]]]:
    """Each format version, in order, with the statements that lead to it from the one before."""
    return [
        (int(path.name.split("_")[0]), [part for part in _text(f"migrations/{path.stem}").split(";\n") if part.strip()])
        for path in sorted((_ROOT / "migrations").glob("*.cypher"))
    ]
