"""pyproject.toml and requirements.txt."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from packaging.utils import canonicalize_name

from ingest.sources.code.manifests.lines import Keys, Lines, line_at
from ingest.sources.code.manifests.model import Manifest, Requirement, beside, is_for_development, table, word

_POETRY = ("tool", "poetry")
_REQUIREMENT = re.compile(r"\s*+([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*+\]\s*+)?(?:@\s*(\S+)|\(?([<>=!~][^;)]*)|;|$)")
_EGG = re.compile(r"[#&]egg=([A-Za-z0-9][\w.-]*)")
# A requirement's line, with the indented lines after it, where pip-compile puts its hashes and says what needs it.
_ENTRY = re.compile(r"^[ \t]*+(-e[ \t=]++|--editable[ \t=]++)?([^\s#-].*+)((?:\n[ \t]++(?:#|--).*+)*+)", re.MULTILINE)
_AFTER_REQUIREMENT = re.compile(r"[ \t](?:#|--)|\\$")
_DIRECT = re.compile(r"-r |\((?:\S*/)?(?:pyproject\.toml|setup\.\w+)\)")


def _requirement(entry: object) -> Requirement | None:
    """From a requirement as pip spells it."""
    found = _REQUIREMENT.match(entry) if isinstance(entry, str) else None
    return found and Requirement(found[1], version=found[2] or "".join((found[3] or "").split()) or None)


def read_project(path: str, text: str, locate: bool) -> Manifest:
    data, lines = tomllib.loads(text), Lines.of_toml(text) if locate else Lines()
    requirements = (*_standard_requirements(path, data, lines), *_poetry_requirements(path, data, lines))
    home = ("project",) if word(table(data, "project").get("name")) else _POETRY
    name = word(table(data, *home).get("name"))
    span = lines.find((*home, "name")) if name else None
    return Manifest(path, text, "pypi", bool(name or "build-system" in data), name, span, requirements)


def _standard_requirements(path: str, data: dict[str, Any], lines: Lines) -> Iterator[Requirement]:
    sources = {canonicalize_name(name): source for name, source in table(data, "tool", "uv", "sources").items()}
    extras = ("project", "optional-dependencies")
    lists: dict[Keys, bool] = {("project", "dependencies"): False}
    lists |= {(*extras, extra): is_for_development(extra) for extra in table(data, *extras)}
    lists[("tool", "uv", "dev-dependencies")] = True
    for groups in (("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        lists |= {(*groups, group): True for group in table(data, *groups)}
    for keys, development in lists.items():
        entries = table(data, *keys[:-1]).get(keys[-1])
        for entry in entries if isinstance(entries, list) else []:
            if found := _requirement(entry):
                folder = beside(path, table(sources, canonicalize_name(found.name)).get("path"))
                yield found._replace(span=lines.find(keys, entry), development=development, folder=folder)


def _poetry_requirements(path: str, data: dict[str, Any], lines: Lines) -> Iterator[Requirement]:
    groups = [(*_POETRY, "group", group, "dependencies") for group in table(data, *_POETRY, "group")]
    for keys in [(*_POETRY, "dependencies"), (*_POETRY, "dev-dependencies"), *groups]:
        for key, wanted in table(data, *keys).items():
            if key != "python":
                version, folder = word(table(wanted).get("version", wanted)), beside(path, table(wanted).get("path"))
                yield Requirement(key, lines.find((*keys, key)), version, keys[2] != "dependencies", folder)


def read_requirements(path: str, text: str, locate: bool) -> Manifest:
    """Files that it includes with `-r` are manifests in their own right."""
    development, requirements, prose = is_for_development("/".join(path.split("/")[-2:])), [], 0
    for entry in _ENTRY.finditer(text):
        written = _AFTER_REQUIREMENT.split(entry[2], maxsplit=1)[0].strip()
        if "# via" in entry[0] and not _DIRECT.search(entry[0]):
            continue
        if "://" not in written and (entry[1] or written.startswith(".")):
            # pip reads a path from where it is run, which is taken to be the root unless the path starts with a dot.
            folder = beside(path if written[0] == "." else "", written.partition("[")[0])
            found: Requirement | None = Requirement(written, folder=folder, local=True)
        elif egg := _EGG.search(written):
            found = Requirement(egg[1], version=written.partition("#")[0])
        else:
            found = _requirement(written)
        if found:
            requirements.append(found._replace(span=line_at(text, entry.start()), development=development))
        prose += not found and " " in written and "://" not in written
    is_list = bool(requirements) and (not prose or any(one.version for one in requirements))
    return Manifest(path, text, "pypi", is_list, requirements=tuple(requirements))
