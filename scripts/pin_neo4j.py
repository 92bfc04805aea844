"""Rewrite the list of Neo4j's jars from Maven's own resolution. Needs `mvn`.

python scripts/pin_neo4j.py 5.26.30
"""

import argparse
import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

TARGET = Path(__file__).resolve().parent.parent / "gateway" / "engines" / "neo4j.jars"
HEADER = "# SHA-256 and group:artifact:version[:classifier] of each jar. Written by scripts/pin_neo4j.py.\n"
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>throughline</groupId><artifactId>pin</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{version}</version></dependency>
  </dependencies>
</project>
"""


def pin(jar: Path, repository: Path) -> tuple[str, str]:
    """The coordinates and digest of a jar that lies in Maven's repository layout."""
    *group, artifact, version, _ = jar.relative_to(repository).parts
    classifier = jar.stem.removeprefix(f"{artifact}-{version}").removeprefix("-")
    coordinates = ":".join(filter(None, [".".join(group), artifact, version, classifier]))
    return coordinates, hashlib.sha256(jar.read_bytes()).hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", help="a release of org.neo4j:neo4j")
    version = parser.parse_args().version
    maven = shutil.which("mvn") or parser.error("Maven's `mvn` is not on the PATH")
    with tempfile.TemporaryDirectory() as scratch:
        repository = Path(scratch, "jars")
        Path(scratch, "pom.xml").write_text(POM.format(version=version))
        options = ["-DincludeScope=runtime", "-Dmdep.useRepositoryLayout=true", f"-DoutputDirectory={repository}"]
        subprocess.run([maven, "-q", "-B", "dependency:copy-dependencies", *options], cwd=scratch, check=True)
        pins = sorted(pin(jar, repository) for jar in repository.rglob("*.jar"))
    TARGET.write_text(HEADER + "".join(f"{digest}  {coordinates}\n" for coordinates, digest in pins))
    print(f"Pinned {len(pins)} jars in {TARGET}")


if __name__ == "__main__":
    main()
