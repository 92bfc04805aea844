"""Rules that match paths by gitignore's patterns, without negation or ranges. The last match wins."""

import fnmatch
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ingest.parse.markdown import Span

Pattern = tuple[tuple[str, ...], bool, bool]  # What a rule matches, however it was spelled.

ESCAPED = re.compile(r"\\(.)")
_NOT_PLAIN = re.compile(r"\\.|[*?]")


@dataclass(frozen=True, slots=True)
class Rule:
    line: int
    span: Span
    owners: tuple[str, ...]  # Empty if the line takes ownership away.
    parts: tuple[str, ...]  # The pattern between its slashes, as written.
    anchored: bool  # Otherwise it matches at any depth.
    folders_only: bool
    owner_spans: tuple[Span, ...] = ()  # Where each owner is named, if that is not within `span`.

    @property
    def pattern(self) -> Pattern:
        return self.parts, self.anchored, self.folders_only

    @property
    def literal(self) -> str | None:
        """The path that it spells out, if it has no wildcard. `docs/*` and `docs/**` spell out their folder."""
        parts = self.parts[:-1] if self.parts[-1] == "*" else self.parts
        if not parts or any(_is_glob(part) for part in parts):
            return None
        return ESCAPED.sub(r"\1", "/".join(parts))


@dataclass(eq=False, slots=True)
class _Node:
    """A node in the trie of all patterns. Matching a path walks it, so the cost does not grow with the rules."""

    repeats: bool = False  # It stands for `**`.
    piece: str = ""  # A name that matches its glob holds this,
    shortest: int = 0  # and is at least so long. Checking those first spares compiling most globs.
    names: dict[str, "_Node"] = field(default_factory=dict)
    globs: dict[str, "_Node"] = field(default_factory=dict)
    deep: "_Node | None" = None
    file_rule: Rule | None = None
    folder_rule: Rule | None = None


class RuleSet:
    def __init__(self, rules: Iterable[Rule]) -> None:
        root = _Node()
        for rule in rules:
            _insert(root, rule)
        self._folders: dict[str, tuple[set[_Node], Rule | None]] = {"": (set(_with_deep(root)), None)}

    def of_file(self, path: str) -> Rule | None:
        folder, _, name = path.rpartition("/")
        return self._of_child(folder, name)

    def of_folder(self, path: str) -> Rule | None:
        """The rule for a file directly in the folder whose name no pattern singles out. The root is ""."""
        return self._of_child(path, None)

    def _of_child(self, folder: str, name: str | None) -> Rule | None:
        nodes, covering = self._enter(folder)
        return _last(covering, *(node.file_rule for node in _step(nodes, name)))

    def _enter(self, folder: str) -> tuple[set[_Node], Rule | None]:
        """The patterns still in play inside a folder, and the last rule that covers all of it."""
        folder = folder.lstrip("/")
        if folder not in self._folders:
            path = ""
            for name in folder.split("/"):
                nodes, covering = self._folders[path]
                path = f"{path}/{name}" if path else name
                if path not in self._folders:
                    nodes = _step(nodes, name)
                    self._folders[path] = nodes, _last(covering, *(node.folder_rule for node in nodes))
        return self._folders[folder]


def _is_glob(part: str) -> bool:
    return bool({"*", "?"} & set(ESCAPED.sub("", part)))


def _insert(node: _Node, rule: Rule) -> None:
    for part in rule.parts if rule.anchored else ("**", *rule.parts):
        if part == "**":
            if not node.repeats:
                node.deep = node.deep or _Node(repeats=True)
                node = node.deep
        elif _is_glob(part):
            glob = ESCAPED.sub(lambda match: f"[{match[1]}]" if match[1] in "*?[" else match[1], part)
            pieces = _NOT_PLAIN.split(part)
            node = node.globs.setdefault(glob, _Node(piece=max(pieces, key=len), shortest=sum(map(len, pieces))))
        else:
            node = node.names.setdefault(ESCAPED.sub(r"\1", part), _Node())
    if not rule.folders_only:
        node.file_rule = rule
    if rule.folders_only or rule.parts[-1] != "*":  # Unlike in gitignore, `docs/*` stops at the folder's own files.
        node.folder_rule = rule


def _with_deep(node: _Node) -> Iterator[_Node]:
    yield node
    if node.deep:
        yield node.deep


def _step(nodes: set[_Node], name: str | None) -> set[_Node]:
    """A name of None is matched by `*` alone."""
    reached = set()
    for node in nodes:
        if node.repeats:
            reached.add(node)
        if name is not None and name in node.names:
            reached.update(_with_deep(node.names[name]))
        for glob, child in node.globs.items():
            may_match = name is not None and child.piece in name and len(name) >= child.shortest
            if glob == "*" or (may_match and fnmatch.fnmatchcase(name or "", glob)):
                reached.update(_with_deep(child))
    return reached


def _last(*rules: Rule | None) -> Rule | None:
    return max((rule for rule in rules if rule), key=lambda rule: rule.line, default=None)
