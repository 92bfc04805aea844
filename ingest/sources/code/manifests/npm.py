"""package.json, and the catalogs of versions in pnpm-workspace.yaml."""

import json
import re

import yaml

from graph.model.errors import InvalidInput
from ingest.parse.yaml_nodes import Expander, compose
from ingest.sources.code.manifests.lines import Lines
from ingest.sources.code.manifests.model import Manifest, Requirement, beside, table, word

_FOLDER = re.compile(r"(?:file|link|portal):(.+)|(?:workspace:)?(\.\.?(?:/.*)?)")
_RENAMED = re.compile(r"npm:(@?[^@]+)(?:@(.*))?|workspace:(@?[^@]+)@.*")
_CATALOG_BUDGET = 1_000_000


def read_package(path: str, text: str, locate: bool) -> Manifest:
    data = json.loads(text)
    if not isinstance(data, dict):
        raise ValueError("it is not a JSON object")
    lines = Lines.of_json(text) if locate else Lines()
    requirements = tuple(
        _requirement(path, key, str(wanted))._replace(span=lines.find((section, key)), development=section[:3] == "dev")
        for section in ("dependencies", "peerDependencies", "optionalDependencies", "devDependencies")
        for key, wanted in table(data, section).items()
    )
    name, private = word(data.get("name")), data.get("private") is True
    # A nameless file with no requirements only sets the module type of its folder.
    is_package = bool(name or requirements)
    return Manifest(path, text, "npm", is_package, name, lines.find(("name",)), requirements, private=private)


def _requirement(path: str, key: str, wanted: str) -> Requirement:
    if local := _FOLDER.fullmatch(wanted):
        return Requirement(key, version=wanted, folder=beside(path, local[1] or local[2]), local=True)
    if wanted.startswith("catalog:"):
        return Requirement(key, inherits=f"{wanted.removeprefix('catalog:') or 'default'} {key}")
    renamed = _RENAMED.fullmatch(wanted)
    name, version = (renamed[1] or renamed[3], renamed[2] or wanted) if renamed else (key, wanted)
    return Requirement(name, version=version or None, local=wanted.startswith("workspace:"))


def read_catalogs(path: str, text: str, locate: bool) -> Manifest:
    def scalar(node: yaml.ScalarNode) -> str:
        return str(node.value)

    try:
        data = next((Expander(scalar, dict, 8, _CATALOG_BUDGET).value(root) for root in compose(text)), None)
    except InvalidInput as error:
        raise ValueError(error) from error
    catalogs = {"default": table(data, "catalog"), **table(data, "catalogs")}
    shared = {
        f"{catalog} {key}": _requirement(path, key, str(wanted))
        for catalog in catalogs
        for key, wanted in table(catalogs, catalog).items()
    }
    return Manifest(path, text, "npm", False, shared=shared)
