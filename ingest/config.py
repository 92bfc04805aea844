"""What the config file says of every source."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class PathMaps:
    """Supplements CODEOWNERS. Paths have no slash at either end."""

    components: Mapping[str, str] = field(default_factory=dict)  # A path, and the name of the component there.
    teams: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # A folder, and the teams that own it.

    def __or__(self, other: "PathMaps") -> "PathMaps":
        return PathMaps({**self.components, **other.components}, {**self.teams, **other.teams})


@dataclass(frozen=True, slots=True)
class Maps:
    everywhere: PathMaps = field(default_factory=PathMaps)
    by_origin: Mapping[str, PathMaps] = field(default_factory=dict)

    def of(self, origin: str) -> PathMaps:
        return self.everywhere | self.by_origin.get(origin, PathMaps())
