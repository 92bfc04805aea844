"""pom.xml. A package is named `group:artifact`, and a property is shared under the key `${name}`."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from ingest.parse.markdown import Span
from ingest.sources.code.manifests.lines import line_at
from ingest.sources.code.manifests.model import Manifest, Requirement, beside

_ARTIFACT_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?:\w+:)?artifactId[\s>]", re.DOTALL)
_OWN_GROUP = re.compile(r"\$\{(?:project\.|pom\.)?(?:parent\.)?groupId\}")


def read_pom(path: str, text: str, locate: bool) -> Manifest:
    if "<!ENTITY" in text:
        raise ValueError("it declares XML entities")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(error) from error
    tags = (line_at(text, tag.start()) for tag in _ARTIFACT_TAG.finditer(text) if not tag[0].startswith("<!"))
    spans: dict[ElementTree.Element | None, Span] = dict(zip(root.iterfind(".//{*}artifactId"), tags, strict=False))
    group = _text(root, "groupId") or _text(root, "parent/groupId") or ""

    def listed(place: str) -> Iterator[Requirement]:
        for one in root.iterfind(_anywhere(f"{place}/dependency")):
            name = f"{_OWN_GROUP.sub(lambda _: group, _text(one, 'groupId') or '')}:{_text(one, 'artifactId') or ''}"
            span, version = spans.get(one.find("{*}artifactId")), _text(one, "version")
            yield Requirement(name, span, version, _text(one, "scope") == "test", inherits=name)

    properties = {one.tag.rpartition("}")[2]: (one.text or "").strip() for one in root.iterfind("{*}properties/*")}
    if version := _text(root, "version") or _text(root, "parent/version"):
        properties["project.version"] = version
    shared = {f"${{{name}}}": Requirement(name, version=value) for name, value in properties.items()}
    shared |= {one.name: one._replace(span=None) for one in listed("dependencyManagement/dependencies")}
    requirements = (*listed("dependencies"), *listed("profiles/profile/dependencies"))
    artifact, parent = _text(root, "artifactId"), _text(root, "parent/relativePath")
    return Manifest(
        path,
        text,
        "maven",
        is_package=bool(artifact and (requirements or _text(root, "packaging") != "pom")),
        name=artifact and f"{group}:{artifact}",
        span=spans.get(root.find("{*}artifactId")),
        requirements=requirements,
        shared=shared,
        parent_name=f"{_text(root, 'parent/groupId')}:{_text(root, 'parent/artifactId')}",
        passed_on=tuple(listed("dependencies")),
        parent=parent and beside(path, parent.removesuffix("pom.xml") or "."),
    )


def _anywhere(path: str) -> str:
    """The path of an element in any namespace."""
    return "/".join(f"{{*}}{name}" for name in path.split("/"))


def _text(element: ElementTree.Element, path: str) -> str | None:
    return (element.findtext(_anywhere(path)) or "").strip() or None
