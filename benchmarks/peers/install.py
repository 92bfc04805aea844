"""Installs the peers, each away from Throughline's own environment."""

import shutil
import subprocess
import sys
import venv
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).parent
EMBEDDER = [f"{name}=={version(name)}" for name in ("onnxruntime", "tokenizers")]  # The same as ours.
PYTHON_PEERS = ("neo4j-graphrag==1.22.0", "neo4j-rust-ext", "matplotlib", *EMBEDDER)


def node_peer(folder: Path) -> Path:
    """The script that serves @neo4j/graphql."""
    if not shutil.which("npm"):
        sys.exit("The GraphQL peer needs Node 20 or later, with npm, on the PATH.")
    shutil.copytree(HERE / "node", folder / "node", dirs_exist_ok=True)
    if not (folder / "node/node_modules").exists():
        subprocess.run(["npm", "ci", "--ignore-scripts"], cwd=folder / "node", stdout=sys.stderr, check=True)
    return folder / "node/server.js"


def python_peer(folder: Path) -> Path:
    """The Python that has neo4j-graphrag, and matplotlib for the plot."""
    python, done = folder / "python/bin/python", folder / "python/installed"
    if not done.exists():
        uv = shutil.which("uv")
        venv.create(folder / "python", with_pip=not uv, symlinks=True)
        pip = [uv, "pip", "install", "--python", python] if uv else [python, "-m", "pip", "install"]
        subprocess.run([*pip, "--quiet", *PYTHON_PEERS], check=True)
        done.touch()
    return python
