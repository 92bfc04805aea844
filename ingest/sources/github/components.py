"""Links a change to the components that it touches, even before its repository is imported. Pure."""

from collections import Counter
from collections.abc import Collection

from graph.model.drafts import Claim, Placeholder
from ingest.config import Maps
from ingest.sources.code.components import folder_alias

MAX_FOLDERS = 100  # Of one change: the mapped ones, then those with the most changed files.


def component_claims(paths: Collection[str], repository: str, maps: Maps) -> list[Claim]:
    """Any parent folder may prove to be a component. Until it does, its link is hidden unless the maps name it."""
    named = maps.of(repository).components
    counts = Counter(path for path in paths if path in named)
    for path in paths:
        while path:
            path = path.rpartition("/")[0]
            counts[path] += 1
    folders = sorted(counts, key=lambda folder: (folder not in named, -counts[folder], folder))[:MAX_FOLDERS]
    ends = (
        Placeholder(folder_alias(repository, one), "component", named.get(one), one not in named) for one in folders
    )
    return [Claim("TOUCHES_COMPONENT", end, detector="changed-path", optional=True) for end in ends]
