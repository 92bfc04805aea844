"""Gradle's build scripts, settings and version catalog.

The scripts are programs, and are not run. Only declarations that are written out are found.
"""

import posixpath
import re
import tomllib
from collections.abc import Iterator

from ingest.sources.code.manifests.lines import line_at
from ingest.sources.code.manifests.model import Manifest, Requirement, beside, is_for_development, table, word

_STRING = r"""["']([^"'\n]{1,300})["']"""
_COMMENT = re.compile(r""""[^"\n]*"|'[^'\n]*'|(//[^\n]*|/\*.*?(?:\*/|\Z))""", re.DOTALL)
_DECLARATION = re.compile(
    r"""(?:^|[{;])[ \t]*"?(\w{0,40}?(?:implementation|api|(?:compile|runtime)(?:Only)?|processor|classpath)"""
    r"""|k(?:apt|sp)\w{0,40})"?(?:[ \t]*\(\s*|[ \t]+)((?:[^\n;},]|,\s*|(?<=\w)\}(?=["']))+)""",
    re.IGNORECASE | re.MULTILINE,
)
_ARGUMENT = re.compile(
    rf"""project\(\s*(?:path\s*[:=]\s*)?["'](?P<project>[^"'\n]{{1,300}})["']
    | \b(?P<accessor>(?:projects|libs)(?:\.\w+)+)
    | group\s*[:=]\s*{_STRING}\s*,\s*name\s*[:=]\s*{_STRING}(?:\s*,\s*version\s*[:=]\s*{_STRING})?
    | ["'](?P<coordinates>[\w.-]+:[\w.-]+)(?::(?P<version>[^"':@\n]+))?[^"'\n]*["']""",
    re.VERBOSE,
)
_VARIABLE = re.compile(rf"^[ \t]*(?:(?:val|def|ext|set\()[ \t.]*)?(\w+)[ \t]*=[ \t]*{_STRING}", re.MULTILINE)
_GROUP = re.compile(rf"^[ \t]*group[ \t]*=?[ \t]*{_STRING}", re.MULTILINE)
_INCLUDE = re.compile(rf"\binclude\b[ \t]*\(?((?:\s*{_STRING}[ \t]*,?)+)")
_PROJECT_FOLDER = re.compile(rf"project\({_STRING}\)\.projectDir[ \t]*=[^\"'\n]*{_STRING}")


def _code(text: str) -> str:
    """The text with its comments blanked."""
    return _COMMENT.sub(lambda match: re.sub(r".", " ", match[0]) if match[1] else match[0], text)


def _key(reference: str) -> str:
    """`:tide-core` and `projects.tideCore` get the same key, as do `ktor-client` and `libs.ktor.client`."""
    return re.sub(r"[-_.:]", "", reference).lower()


def read_build(path: str, text: str, locate: bool) -> Manifest:
    code, folder = _code(text), posixpath.dirname(path)
    requirements = tuple(_declared(text, code))
    shared = {f"${{{name}}}": Requirement(name, version=value) for name, value in _VARIABLE.findall(code)}
    group = _GROUP.search(code)
    name = f"{group[1]}:{posixpath.basename(folder)}" if group and folder else None
    return Manifest(path, text, "maven", bool(folder or requirements), name, None, requirements, shared)


def _declared(text: str, code: str) -> Iterator[Requirement]:
    for declaration in _DECLARATION.finditer(code):
        development = is_for_development(declaration[1]) or declaration[1] == "classpath"
        for one in _ARGUMENT.finditer(code, *declaration.span(2)):
            span = line_at(text, one.start())
            if reference := one["accessor"] or (one["project"] and f"projects{one['project']}"):
                key = _key(reference.removesuffix(".get"))
                yield Requirement(one["project"] or reference, span, None, development, local=True, inherits=key)
            else:
                version = re.sub(r"\$(\w+)", r"${\1}", one["version"] or one[5] or "") or None
                yield Requirement(one["coordinates"] or f"{one[3]}:{one[4]}", span, version, development)


def read_settings(path: str, text: str, locate: bool) -> Manifest:
    code = _code(text)
    included = (name for names, _ in _INCLUDE.findall(code) for name in re.findall(_STRING, names))
    folders = {name: name.strip(":").replace(":", "/") for name in included} | {":": "."}
    folders |= {name: re.sub(r"^\$\{?(?:root|settings)Dir\}?/", "", at) for name, at in _PROJECT_FOLDER.findall(code)}
    shared = {
        _key(f"projects{name}"): Requirement(name, folder=beside(path, folder), local=True)
        for name, folder in folders.items()
    }
    return Manifest(path, text, "maven", False, shared=shared)


def read_catalog(path: str, text: str, locate: bool) -> Manifest:
    data, shared = tomllib.loads(text), {}
    for alias, entry in table(data, "libraries").items():
        fields = table(entry)
        written = word(entry) or word(fields.get("module")) or f"{fields.get('group')}:{fields.get('name')}"
        parts, reference = written.split(":"), word(table(fields, "version").get("ref"))
        version = table(data, "versions").get(reference) if reference else fields.get("version")
        version = next(iter(table(version).values()), version)  # A rich version, such as {strictly = "1.2"}.
        shared[_key(f"libs{alias}")] = Requirement(
            ":".join(parts[:2]), version=word(version) or ":".join(parts[2:]) or None
        )
    return Manifest(path, text, "maven", False, shared=shared)
