import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
ENTRIES = (ROOT / "requirements.lock").read_text().replace("\\\n", "").splitlines()


def test_the_lock_file_holds_only_hashed_versions():
    assert [entry for entry in ENTRIES if not re.fullmatch(r"[\w.-]+==[^/]+( --hash=sha256:\w{64} *)+", entry)] == []


def test_the_lock_file_satisfies_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    locked = dict(entry.split()[0].split("==") for entry in ENTRIES)
    extras = [one for extra in project["optional-dependencies"].values() for one in extra]
    for wanted in map(Requirement, project["dependencies"] + extras):
        version = locked.get(canonicalize_name(wanted.name))
        assert version and version in wanted.specifier, f"{wanted} is not locked; run scripts/lock"
