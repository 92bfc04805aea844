"""An audience is a sorted list of groups, or None for everyone in the workspace."""

from collections.abc import Iterable

Audience = list[str] | None


def audience(groups: Iterable[str] | None) -> Audience:
    """An empty list limits nothing, so it is everyone."""
    return sorted(set(groups or ())) or None


def widest(audiences: Iterable[Audience]) -> Audience:
    """Who may read something that rests on any one of these."""
    groups: set[str] = set()
    for one in audiences:
        if one is None:
            return None
        groups.update(one)
    return sorted(groups)
