"""Package manifests: what each calls its package, and what that requires."""

import posixpath
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from graph.model.errors import InvalidInput
from ingest.sources.code.manifests import cargo, go, gradle, maven, npm, python
from ingest.sources.code.manifests.model import Manifest


class _Format(NamedTuple):
    ecosystem: str
    # Takes the path, the text, and whether to find the line of each declaration. Raises ValueError.
    read: Callable[[str, str, bool], Manifest]


_FORMATS = {
    "go.mod": _Format("go", go.read_module),
    "package.json": _Format("npm", npm.read_package),
    "pnpm-workspace.yaml": _Format("npm", npm.read_catalogs),
    "pyproject.toml": _Format("pypi", python.read_project),
    "Cargo.toml": _Format("cargo", cargo.read_crate),
    "pom.xml": _Format("maven", maven.read_pom),
    **dict.fromkeys(("build.gradle", "build.gradle.kts"), _Format("maven", gradle.read_build)),
    **dict.fromkeys(("settings.gradle", "settings.gradle.kts"), _Format("maven", gradle.read_settings)),
    "gradle.properties": _Format("maven", gradle.read_properties),
    "libs.versions.toml": _Format("maven", gradle.read_catalog),
}
_REQUIREMENTS = re.compile(r"(?:^|/)(?:(?:[\w-]{1,60}[-_])?requirements(?:[-_.][\w.-]+)?|requirements/[^/]+)\.txt$")
_UNSUPPORTED = re.compile(
    r"(?:^|/)(?:setup\.py|requirements[\w.-]*\.in|Pipfile|Gemfile|composer\.json|build\.sbt|mix\.exs|pubspec\.yaml|Package\.swift|Podfile"
    r"|MODULE\.bazel|conanfile\.\w+|vcpkg\.json|deps\.edn|Gopkg\.toml|[^/]+\.(?:csproj|fsproj|gemspec|cabal))$"
)
_NAME = re.compile(r"""(?<![\w-])"?name"?[ \t]*[:=][ \t]*["']([\w@/.-]{1,214})["']""")


@lru_cache(maxsize=2**16)
def _format_of(path: str) -> _Format | None:
    is_list = path.endswith(".txt") and _REQUIREMENTS.search(path)
    return _Format("pypi", python.read_requirements) if is_list else _FORMATS.get(posixpath.basename(path))


def is_manifest(path: str) -> bool:
    return _format_of(path) is not None


def is_unsupported_manifest(path: str) -> bool:
    return bool(_UNSUPPORTED.search(path))


def read_manifest(path: str, text: str, locate: bool = True) -> Manifest:
    """Without `locate` it is quicker, and may leave out the spans."""
    format_ = _format_of(path)
    assert format_ is not None
    try:
        return format_.read(path, text, locate)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"it cannot be parsed ({error})") from error


def salvage_manifest(path: str, text: str) -> Manifest:
    """The name in a manifest that does not parse, so that a typo does not cost a component its edges."""
    format_, name = _format_of(path), _NAME.search(text)
    assert format_ is not None
    return Manifest(path, text, format_.ecosystem, name is not None, name[1] if name else None, broken=True)
