"""How much a change says about its author's knowledge of each file. Pure.

A change is worth at most 1, split among its files. Routine changes and generated files are worth nothing.
"""

import re
from collections.abc import Collection, Container
from functools import lru_cache

from ingest.sources.code.layout import is_test_input
from ingest.sources.code.manifests import is_manifest

MINOR = 0.1  # What a manifest or a test's input counts for, beside a file of code.

# What comes before the words of a subject: "[chore] ", an emoji, "fix(api): ".
_TYPE = r"(?:\[[^\]]{1,40}\] ?|:\w{1,30}: ?|[^\w\s\[]{1,4} ?|[\w/*, .-]{1,40}(?:\([^)]{0,60}\))?!?: ){0,3}"
_VERSION = r"\bv?\d+\.\d+"
_DEPENDENCY_UPDATE = re.compile(
    rf"\w+\(deps(?:-dev)?\)|{_TYPE}(?:bump\b|lock file maintenance"
    r"|(?:update|upgrade|pin)[sd]? (?:(?:all|the|go|npm|dev|non-major) ){0,3}(?:deps|dependencies|dependency \S+$)"
    rf"|(?:update|upgrade|pin)[sd]? .{{1,120}} (?:digest to\b|to (?:version )?{_VERSION}))",
    re.IGNORECASE,
)
_RELEASE = re.compile(
    rf"chore\(release\)|version packages|{_TYPE}(?:"
    rf"(?:pre-?release|released?|prepare[ds]?|cut|publish(?:ed)?):? (?:\S+ ){{0,3}}?\S{{0,40}}?{_VERSION}(?!x)[\w./+-]*"
    r"(?: (?:release|version|and .*|\(.*))?$"
    rf"|(?:prepare (?:for )?(?:the |a )?(?:next )?)?release$|(?:version )?{_VERSION}[\w.+-]*$)",
    re.IGNORECASE,
)
_FORMATTER = r"(?:(?:go ?|rust|cargo )?fmt|gofumpt|goimports|prettier|black|isort|ruff format|clang-format|spotless)"
_REFORMAT = re.compile(
    rf"style(?:\([^)]*\))?:|{_TYPE}(?:re-?format|(?:run|ran|apply|applied) (?:the )?(?:{_FORMATTER}|format\w*)\b"
    rf"|(?:fix(?:ed)? )?{_FORMATTER}(?: ?(?:the|all|every|apply|fix|issues|errors|check)\w*\b.*)?$"
    r"|format(?:ting)?(?: (?:the |all )?(?:code\w*|files|everything))?(?: with .*)?$"
    r"|(?:fix|remove|strip|normali[sz]e) (?:trailing )?(?:white ?space|formatting|indentation|line endings)$"
    r"|(?:add|update|fix|shorten) (?:the )?(?:licen[cs]e|copyright) (?:headers?|years?|notices?))",
    re.IGNORECASE,
)
_PULL_NUMBER = re.compile(r"(?: \(#\d+\))*\.?$")
_GENERATED = re.compile(
    r"""(?:^|/)(?:
        (?:vendor|node_modules|third_party|generated|__generated__|__snapshots__|\.changeset|\.chloggen)/
      | (?: go\.(?:work\.)?sum | (?:package-lock|npm-shrinkwrap)\.json | pnpm-lock\.yaml | [^/]*\.lock(?:file|b)?
          | (?:changelog|changes|release[-_]?notes)[^/.]*(?:\.(?:md|rst|txt))? | _?version(?:\.(?:go|py|rb|txt))?
          | (?:zz_)?generated[_.][^/]* | [^/]*[._](?:pb|pb\.gw|pb2|pb2_grpc|gen|generated|min)\.\w+
          | [^/]*\.(?:snap|map) | dist/.*\.(?:[cm]?js|css)
        )$
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def is_dependency_update(subject: str) -> bool:
    return bool(_DEPENDENCY_UPDATE.match(subject[:300]))


def is_routine(subject: str) -> bool:
    """Whether the subject announces a release, a version bump or a reformatting."""
    subject = _PULL_NUMBER.sub("", subject[:300].strip(), count=1)
    return is_dependency_update(subject) or bool(_RELEASE.match(subject) or _REFORMAT.match(subject))


def shares(paths: Collection[str], moved: Container[str] = ()) -> dict[str, float]:
    """The credit for each changed path. `moved` are those that were moved and hardly edited."""
    weights = {path: 0.0 if path in moved else _weight(path) for path in paths}
    if all(is_manifest(path) for path, weight in weights.items() if weight):
        return dict.fromkeys(paths, 0.0)
    total = max(1.0, sum(weights.values()))
    return {path: weight / total for path, weight in weights.items()}


@lru_cache(maxsize=2**16)
def _weight(path: str) -> float:
    if _GENERATED.search(path):
        return 0.0
    return MINOR if is_manifest(path) or is_test_input(path) else 1.0
