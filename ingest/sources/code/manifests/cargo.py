"""Cargo.toml."""

import tomllib
from collections.abc import Iterator

from ingest.sources.code.manifests.lines import Keys, Lines
from ingest.sources.code.manifests.model import Manifest, Requirement, beside, table, word


def read_crate(path: str, text: str, locate: bool) -> Manifest:
    data, lines = tomllib.loads(text), Lines.of_toml(text) if locate else Lines()

    def listed(*keys: str) -> Iterator[tuple[str, Requirement]]:
        for key, wanted in table(data, *keys).items():
            details = table(wanted)
            requirement = Requirement(
                name=str(details.get("package", key)),
                span=lines.find((*keys, key)),
                version=word(details.get("version", details.get("git", wanted))),
                development=keys[-1] == "dev-dependencies",
                folder=beside(path, details.get("path")),
                inherits=key if details.get("workspace") is True else None,
            )
            yield key, requirement

    platforms: list[Keys] = [(), *(("target", target) for target in table(data, "target"))]
    requirements = tuple(
        requirement
        for section in ("dependencies", "build-dependencies", "dev-dependencies")
        for platform in platforms
        for _, requirement in listed(*platform, section)
    )
    name, shared = word(table(data, "package").get("name")), dict(listed("workspace", "dependencies"))
    return Manifest(path, text, "cargo", name is not None, name, lines.find(("package", "name")), requirements, shared)
