"""A repository's components, and what its manifests and CODEOWNERS claim about them.

Everything here follows from one tree's paths and files, so it can be worked out for any commit.
"""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from graph import aliases
from graph.drafts import Alias, Claim, EntityDraft, Key
from ingest.code.codeowners import CodeOwners, Rule
from ingest.code.manifests import Manifest, Requirement
from ingest.markdown import Span
from ingest.people import Signature, github_account, person

SOURCE = "git"
ROOT = ""
MAX_MATCHES = 1000  # Folders, and again files, that become entities because a wildcard gives them other owners.

_BARE_FILES = frozenset({"Makefile", "Dockerfile", "Jenkinsfile", "LICENSE", "NOTICE", "README", "CODEOWNERS"})


def file_key(origin: str, path: str) -> Key:
    return Key("file", SOURCE, f"{origin}:{path}")


def _ancestors(path: str) -> Iterator[str]:
    """The folders that hold a path, nearest first, short of the root."""
    while path := path.rpartition("/")[0]:
        yield path


class Components:
    """`paths` are all the tree's files; `documents` are those among them that are imported with their text."""

    def __init__(
        self,
        repository: EntityDraft,
        paths: Collection[str],
        documents: Collection[str],
        manifests: Sequence[Manifest],
        owners: CodeOwners,
    ) -> None:
        self._repository, self._origin, self._owners = repository, repository.key.source_id, owners
        self.warnings: list[str] = []
        self._manifests = {manifest.path: manifest for manifest in manifests}
        self._packages: dict[str, list[Manifest]] = defaultdict(list)
        self._by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
        for manifest in manifests:
            if manifest.is_package:
                self._packages[manifest.folder].append(manifest)
                if manifest.name:
                    self._by_name[manifest.compared(manifest.name)].append(manifest.folder)
        folders = {
            folder for parent in {posixpath.dirname(path) for path in paths} for folder in _ancestors(f"{parent}/.")
        }
        self._named_folders, named_files = self._spelled_out(paths, folders)
        for folder in self._bounded("folders", filter(self._starts_a_rule, folders - self._named_folders.keys())):
            self._named_folders[folder] = owners.of_folder(folder)
        self._keys = {
            folder: Key("component", SOURCE, f"{self._origin}:{folder or '.'}")
            for folder in sorted({*self._packages, *self._named_folders})
        }
        self._containers: dict[str, str] = {}
        others = (path for path in paths if path not in documents and path not in named_files) if owners.rules else ()
        matched = self._bounded("files", filter(self._stands_out, others))
        self._files = sorted(named_files.difference(documents).union(matched))

    def entities(self) -> list[EntityDraft]:
        """The repository, its components, and the files that CODEOWNERS singles out."""
        drafts = [self._repository]
        for folder, key in self._keys.items():
            names = [manifest.name for manifest in self._packages.get(folder, ()) if manifest.name]
            known = [*(Alias(aliases.NAME, name) for name in names), *path_aliases(folder)]
            name = folder or next(iter(names), self._repository.name)
            drafts.append(EntityDraft(key, name, tuple(known), {"path": folder or ".", "packages": names}))
        return drafts + [EntityDraft(file_key(self._origin, path), path, path_aliases(path)) for path in self._files]

    def touched_by(self, path: str) -> Key | None:
        """The nearest component. The package at the root, if there is one, takes what no other does."""
        return self._keys.get(path) or self._keys.get(self._container(path))

    def placement(self, path: str) -> Claim:
        """A document's claim to be part of the component, or else the repository, that holds it."""
        return self._inside(None, path, self._owners.of_file(path), "file-path", None)

    def manifest_claims(self, manifest: Manifest) -> list[Claim]:
        if not manifest.is_package:
            return []
        folder, key = manifest.folder, self._keys[manifest.folder]
        claims = [self._inside(key, folder, self._owners.of_folder(folder), manifest.kind, manifest.span)]
        reached = {folder}
        for requirement in manifest.requirements:
            target = self._provider(manifest, requirement)
            if target is not None and target not in reached:
                reached.add(target)
                claims.append(_claim(key, "DEPENDS_ON", self._keys[target], manifest.kind, requirement.span))
        return claims

    def ownership_claims(self, documents: Iterable[tuple[str, Key]]) -> list[Claim]:
        """What CODEOWNERS says of the repository, each component, and files owned otherwise than their container."""
        owned = [(self._repository.key, self._owners.of_folder(ROOT))]
        owned += [(key, self._owners.of_folder(folder)) for folder, key in self._keys.items()]
        owned += [(key, self._owners.of_file(path)) for path, key in documents if self._stands_out(path)]
        claims = []
        for folder, naming in sorted(self._named_folders.items()):
            span = naming.span if naming else None
            claims.append(self._inside(self._keys[folder], folder, self._owners.of_folder(folder), "codeowners", span))
        for path in self._files:
            key, rule = file_key(self._origin, path), self._owners.of_file(path)
            owned.append((key, rule))
            claims.append(self._inside(key, path, rule, "codeowners", rule.span if rule else None))
        return claims + [
            _claim(key, "OWNED_BY", self._owner(owner), "codeowners", rule.span)
            for key, rule in owned
            if rule
            for owner in rule.owners
        ]

    def _spelled_out(self, paths: Collection[str], folders: set[str]) -> tuple[dict[str, Rule | None], set[str]]:
        """The folders and files that rules name outright, whether or not the tree has them."""
        named_folders: dict[str, Rule | None] = {}
        named_files = set()
        folder_names = {posixpath.basename(folder) for folder in folders}
        for rule in self._owners.rules:
            path = rule.literal
            if path is None:
                continue
            name = posixpath.basename(path)
            is_folder = rule.folders_only or rule.parts[-1] == "*"
            if path in folders:
                named_folders[path] = rule
            elif path in paths:
                named_files.add(path)
            elif not rule.anchored and (not is_folder or name in folder_names):
                continue  # It means that name wherever it occurs, not a path at the root.
            elif not is_folder and (posixpath.splitext(name)[1] or name in _BARE_FILES):
                named_files.add(path)
            else:
                named_folders[path] = rule
        return named_folders, named_files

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

    def _stands_out(self, path: str) -> bool:
        return _handles(self._owners.of_file(path)) != _handles(self._owners.of_folder(self._container(path)))

    def _container(self, path: str) -> str:
        parent = path.rpartition("/")[0]
        if parent not in self._containers:
            self._containers[parent] = next((folder for folder in _ancestors(path) if folder in self._keys), ROOT)
        return self._containers[parent]

    def _inside(self, start: Key | None, path: str, rule: Rule | None, detector: str, span: Span | None) -> Claim:
        container = self._container(path)
        end = self._keys[container] if container else self._repository.key
        # Owners are inherited along PART_OF, so what CODEOWNERS leaves ownerless is tied to its container otherwise.
        if not _handles(rule) and _handles(self._owners.of_folder(container)):
            return _claim(start, "RELATES_TO", end, detector, span, relation="inside")
        return _claim(start, "PART_OF", end, detector, span)

    def _provider(self, manifest: Manifest, requirement: Requirement) -> str | None:
        """The folder of the package that meets a requirement, if it is one of this repository's."""
        if requirement.inherited:
            for folder in (*_ancestors(manifest.path), ROOT):
                workspace = self._manifests.get(posixpath.join(folder, manifest.kind))
                if workspace and requirement.name in workspace.shared:
                    requirement = workspace.shared[requirement.name]
                    break
        if requirement.folder is not None:
            return requirement.folder if requirement.folder in self._keys else None
        namesakes = self._by_name.get(manifest.compared(requirement.name), [])
        around = set(_ancestors(manifest.path))
        return max(namesakes, key=lambda folder: len(around.intersection(_ancestors(folder))), default=None)

    def _owner(self, written: str) -> EntityDraft:
        if written.startswith("@"):
            return github_account(written)
        return person(Signature("", written), SOURCE, self._origin)


def path_aliases(path: str) -> tuple[Alias, ...]:
    last = [Alias(aliases.SHORT, posixpath.basename(path))] if "/" in path else []
    return (Alias(aliases.PATH, path), *last) if path else ()


def _handles(rule: Rule | None) -> frozenset[str]:
    return frozenset(owner.lower() for owner in rule.owners) if rule else frozenset()


def _claim(
    start: Key | None, type: str, end: Key | EntityDraft, detector: str, span: Span | None, relation: str | None = None
) -> Claim:
    return Claim(type, end, start, "text_span" if span else "api_field", span, detector=detector, relation=relation)
