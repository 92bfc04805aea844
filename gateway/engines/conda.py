"""Programs from conda-forge, installed into the cache with no conda on the machine."""

import hashlib
import platform
import shutil
import sys
from pathlib import Path

from gateway.engines.cache import cached, is_cached
from gateway.events import Emit, task
from gateway.settings import Settings

HINT = "Check the network, or set THROUGHLINE_CONDA_CHANNEL to the URL of a mirror of conda-forge."
PROGRAM_FOLDERS = ("lib/jvm/bin", "bin", "Library/lib/jvm/bin", "Library/bin")


def _prefix(package: str, version: str, settings: Settings) -> Path:
    origin = hashlib.sha256(f"{settings.conda_channel} {sys.platform} {platform.machine()}".encode()).hexdigest()
    return settings.cache_dir / "engines" / f"{package}-{version}-{origin[:8]}"


def installed_program(program: str, package: str, version: str, settings: Settings) -> str | None:
    prefix = _prefix(package, version, settings)
    if not is_cached(prefix):
        return None
    return next(filter(None, (shutil.which(program, path=prefix / folder) for folder in PROGRAM_FOLDERS)), None)


async def fetch_program(program: str, package: str, version: str, settings: Settings, emit: Emit) -> str | None:
    """The path of a package's program, or None if the channel has no build for this platform.

    That answer is cached too, as an empty installation, so that a second start needs no network either way.
    """
    prefix = _prefix(package, version, settings)

    async def fill(scratch: Path) -> None:
        import rattler  # Needed only by a first start.
        from rattler.exceptions import SolverError

        with task(emit, f"Downloading {package} {version}"):
            try:
                records = await rattler.solve(
                    [settings.conda_channel],
                    [f"{package} =={version}"],
                    gateway=rattler.Gateway(cache_dir=scratch / "index"),
                    virtual_packages=rattler.VirtualPackage.detect(),
                )
            except SolverError:
                return
            await rattler.install(records, prefix, cache_dir=scratch / "packages", show_progress=False)

    await cached(prefix, f"{package} {version}", fill, emit, HINT)
    return installed_program(program, package, version, settings)
