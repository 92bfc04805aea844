"""A repository's components, which its manifests, its ownership files and the config file's maps mark out."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from graph.model import aliases
from graph.model.drafts import Alias, Claim, EntityDraft, Key
from ingest.config import PathMaps
from ingest.parse.markdown import Span
from ingest.sources.code.codeowners import CodeOwners
from ingest.sources.code.layout import ancestors, folders_of, is_first_party, is_showcase
from ingest.sources.code.manifests.model import Manifest, compared
from ingest.sources.code.packages import Package, short_names
from ingest.sources.code.path_rules import Rule

SOURCE = "git"
ROOT = ""
MAX_MATCHES = 1000  # Folders, and again files, that become entities because a wildcard gives them other owners.

_BARE_FILES = frozenset({"Makefile", "Dockerfile", "Jenkinsfile", "LICENSE", "NOTICE", "README", "CODEOWNERS"})


def file_key(origin: str, path: str) -> Key:
    return Key("file", SOURCE, f"{origin}:{path}")


def component_key(origin: str, folder: str) -> Key:
    return Key("component", SOURCE, f"{origin}:{folder or '.'}")


def folder_alias(repository: str, folder: str) -> Alias:
    """The alias through which a pull request's changed paths link to the component, whichever is imported first."""
    return Alias(aliases.REF, f"component:{repository}:{folder or '.'}")


class Former(NamedTuple):
    """A folder that was once a package, or had an OWNERS file, and is no component at HEAD."""

    names: tuple[str, ...]
    until: int


class Components:
    """`paths` are all the tree's files; `documents` are those among them that are imported with their text.

    `owned_folders` have an OWNERS file, or once had. `former` are the folders that have stopped being packages.
    """

    def __init__(
        self,
        repository: EntityDraft,
        paths: Collection[str],
        documents: Collection[str],
        manifests: Sequence[Manifest],
        owners: CodeOwners,
        maps: PathMaps,
        owned_folders: Collection[str],
        former: Mapping[str, Former],
    ) -> None:
        self.repository, self._origin, self._owners = repository, repository.key.source_id, owners
        self.warnings: list[str] = []
        self._packages: dict[str, list[Manifest]] = defaultdict(list)
        for manifest in manifests:
            if manifest.is_package:
                self._packages[manifest.folder].append(manifest)
        folders = folders_of(paths)
        named = list(literal_paths(owners.rules, paths, folders))
        named_files = {path for _, path, is_folder in named if not is_folder}
        self.named_folders = {path for _, path, is_folder in named if is_folder}
        self.named_folders.update(self._bounded("folders", filter(self._starts_a_rule, folders - self.named_folders)))
        self.mapped = {
            path: name for path, name in maps.components.items() if path in folders or path in paths or not path
        }
        self.team_folders = {path for path in maps.teams if path in folders}
        marked = {*self._packages, *self.named_folders, *self.mapped, *self.team_folders, *owned_folders}
        self.folders = {folder: component_key(self._origin, folder) for folder in sorted(marked)}
        self.former = {folder: one for folder, one in sorted(former.items()) if folder not in self.folders}
        self._containers: dict[str, str] = {}
        others = (path for path in paths if path not in documents and path not in named_files) if owners.rules else ()
        matched = self._bounded("files", filter(self.has_own_owners, others))
        self.files = sorted(named_files.difference(documents).union(matched))
        self._short_names = {posixpath.basename(path) for path in (*self.folders, *self.files)}

    def entities(self) -> list[EntityDraft]:
        """The repository, its components, and the files that CODEOWNERS singles out."""
        drafts = [self.repository]
        remote = next((one.value for one in self.repository.aliases if one.type == aliases.REPO_URL), self._origin)
        for folder, key in self.folders.items():
            manifests = [manifest for manifest in self._packages.get(folder, ()) if manifest.name]
            names = [manifest.name for manifest in manifests if manifest.name]
            known = [*_package_aliases(manifests), *path_aliases(folder), folder_alias(remote, folder)]
            name = self.mapped.get(folder) or folder or next(iter(names), self.repository.name)
            metadata = {"path": folder or ".", "packages": names}
            drafts.append(EntityDraft(key, name, tuple(known), metadata, all_aliases=True))
        return drafts + [EntityDraft(file_key(self._origin, path), path, path_aliases(path)) for path in self.files]

    def past_entity(self, path: str, is_folder: bool, removed_at: int | None) -> EntityDraft:
        """A path that was an entity at an earlier commit. Its short name is left to any current holder."""
        names = self.former[path].names if path in self.former else ()
        known = path_aliases(path)[: 1 if posixpath.basename(path) in self._short_names else None]
        return EntityDraft(
            (component_key if is_folder else file_key)(self._origin, path),
            path or next(iter(names), self.repository.name),
            (*known, *(Alias(aliases.NAME, name) for name in names)),
            {"path": path or ".", "packages": list(names)} if is_folder else None,
            removed_at=removed_at,
        )

    def touched_by(self, path: str) -> Key | None:
        """The nearest component. The package at the root, if there is one, takes what no other does."""
        return self.folders.get(path) or self.folders.get(self.container(path))

    def placement(self, path: str) -> Claim:
        """A document's claim to be part of the component, or else the repository, that holds it."""
        return self.inside(None, path, self._owners.of_file(path), self._owners, "file-path", None)

    def mapped_placements(self) -> dict[str, Claim]:
        """The PART_OF claims of the components that the config file's maps define."""
        return {folder: self.folder_placement(folder, "") for folder in (*self.mapped, *self.team_folders)}

    def folder_placement(self, folder: str, detector: str, span: Span | None = None) -> Claim:
        """The claim that a component, or a former one, is part of the one around it."""
        key = component_key(self._origin, folder)
        if folder in self.former:  # What was around it then may have gone too.
            outlasting = (one for one in ancestors(folder) if one in self.folders or self._outlasts(one, folder))
            if (around := next(outlasting, None)) in self.former:
                return _claim(key, "PART_OF", component_key(self._origin, around or ROOT), detector, span)
        return self.inside(key, folder, self._owners.of_folder(folder), self._owners, detector, span)

    def _outlasts(self, folder: str, other: str) -> bool:
        return folder in self.former and self.former[folder].until >= self.former[other].until

    def _bounded(self, what: str, paths: Iterable[str]) -> list[str]:
        found = sorted(paths, key=lambda path: (path.count("/"), path))
        if len(found) > MAX_MATCHES:
            self.warnings.append(
                f"its wildcards give {len(found):,} {what} owners of their own; the {MAX_MATCHES:,} nearest the root "
                "are recorded, and the rest answer with the owners of their component"
            )
        return found[:MAX_MATCHES]

    def _starts_a_rule(self, folder: str) -> bool:
        rule = self._owners.of_folder(folder)
        return rule is not self._owners.of_folder(posixpath.dirname(folder))

    def has_own_owners(self, path: str) -> bool:
        return handles(self._owners.of_file(path)) != handles(self._owners.of_folder(self.container(path)))

    def container(self, path: str) -> str:
        """The folder of the nearest component around a path, or ROOT."""
        parent = path.rpartition("/")[0]
        if parent not in self._containers:
            self._containers[parent] = next((folder for folder in ancestors(path) if folder in self.folders), ROOT)
        return self._containers[parent]

    def inside(
        self, start: Key | None, path: str, rule: Rule | None, owners: CodeOwners, detector: str, span: Span | None
    ) -> Claim:
        """The claim that links a path to its enclosing component. `rule` is the path's own rule among `owners`."""
        container = self.container(path)
        end = self.folders[container] if container else self.repository.key
        # Owners are inherited along PART_OF, so what CODEOWNERS leaves ownerless is tied to its container otherwise.
        if not handles(rule) and handles(owners.of_folder(container)):
            return _claim(start, "RELATES_TO", end, detector, span, relation="inside")
        return _claim(start, "PART_OF", end, detector, span)


def _package_aliases(manifests: Iterable[Manifest]) -> Iterator[Alias]:
    for one in manifests:
        name = one.name or ""
        artifact = short_names(one.ecosystem, name) if one.ecosystem == "maven" else []
        yield from (Alias(aliases.NAME, each) for each in (name, *artifact))
        if not one.private and is_first_party(one.path):
            yield Package(one.ecosystem, compared(one.ecosystem, name)).alias()


def literal_paths(rules: Iterable[Rule], paths: Collection[str], folders: set[str]) -> Iterator[tuple[Rule, str, bool]]:
    """Yields each rule that names a literal path, that path (which may not exist), and whether it is a folder."""
    folder_names = {posixpath.basename(folder) for folder in folders}
    for rule in rules:
        path = rule.literal
        if path is None:
            continue
        name = posixpath.basename(path)
        is_folder = rule.folders_only or rule.parts[-1] == "*"
        if path in folders or path in paths:
            yield rule, path, path in folders
        elif rule.anchored or (is_folder and name not in folder_names):
            # Any other means that name wherever it occurs, not a path at the root.
            yield rule, path, is_folder or not (posixpath.splitext(name)[1] or name in _BARE_FILES)


def path_aliases(path: str) -> tuple[Alias, ...]:
    name = posixpath.basename(path)
    last = [Alias(aliases.SHORT, name)] if name != path and ("." in name or not is_showcase(path)) else []
    return (Alias(aliases.PATH, path), *last) if path else ()


def handles(rule: Rule | None) -> frozenset[str]:
    return frozenset(owner.lower() for owner in rule.owners) if rule else frozenset()


def _claim(
    start: Key | None, type: str, end: Key, detector: str, span: Span | None, relation: str | None = None
) -> Claim:
    return Claim(type, end, start, "text_span" if span else "api_field", span, detector=detector, relation=relation)
