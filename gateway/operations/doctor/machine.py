"""Checks the machine: its programs, memory, disk space and folders."""

import os
import platform
import shutil
import stat
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from gateway.data_dir import is_disk_full
from gateway.engines.java import installed_java
from gateway.operations.doctor.findings import Finding, dotted, fault, ok, release, skipped, warning
from gateway.settings import PREFIX, Settings

GIB = 2**30
OLDEST_GIT = (2, 31)  # It is configured through GIT_CONFIG_COUNT.
LEAST_DISK, AMPLE_DISK = GIB // 4, 2 * GIB
GATEWAY_MB = 600  # With the embedder.
JVM_MB = 250  # Beyond the heap and the page cache.
CGROUP_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def python() -> Finding:
    return ok("python", f"{platform.python_version()} on {platform.system()} {platform.machine()}")


def git() -> Finding:
    cure = f"Install git {dotted(OLDEST_GIT)} or later, and put it on the PATH. Importing a repository needs it."
    try:
        said = subprocess.run(["git", "--version"], capture_output=True, timeout=30, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return fault("git", "There is none that runs", cure)
    version = said.decode(errors="replace").strip().removeprefix("git version ")
    return ok("git", version) if release(version) >= OLDEST_GIT else fault("git", f"{version} is too old", cure)


def java(settings: Settings) -> Finding:
    if settings.neo4j_url:
        return skipped("java", "Not needed, since Neo4j is a server")
    if found := installed_java(settings):
        return ok("java", found)
    if settings.java:
        cure = f"Correct {PREFIX}JAVA, or unset it to have one found or downloaded."
        return fault("java", f"{settings.java} is not a Java 17 or 21 that runs", cure)
    cure = f"The first start downloads one (570 MB). With no network, install one and set {PREFIX}JAVA."
    return warning("java", "There is no Java 17 or 21", cure)


def memory(settings: Settings) -> Finding:
    total = psutil.virtual_memory().total
    for limit in CGROUP_LIMITS:
        with suppress(OSError, ValueError):
            total = min(total, int(limit.read_text()))
    needed = GATEWAY_MB
    if not settings.neo4j_url:
        needed += settings.neo4j_heap_mb + settings.neo4j_page_cache_mb + JVM_MB
    if not settings.meilisearch_url:
        needed += settings.meilisearch_indexing_mb
    detail = f"{total / GIB:.1f} GiB, of which these settings may use {needed / 1024:.1f}"
    if total >= needed * 2**20:
        return ok("memory", detail)
    cure = f"Add memory, lower {PREFIX}NEO4J_HEAP_MB and {PREFIX}NEO4J_PAGE_CACHE_MB, or run the engines elsewhere."
    return (fault if total < needed * 2**20 / 2 else warning)("memory", detail, cure)


def folders(settings: Settings) -> Iterator[Finding]:
    data, cache = settings.data_dir, settings.cache_dir
    if settings.stateless and settings.raw_url and not os.path.isdir(data):
        yield skipped("data folder", "Not needed, since every store is a server")
    else:
        yield _folder("data folder", data, "DATA_DIR") or _secrets(data / "secrets") or _usable("data folder", data)
    # A cache that was filled beforehand may be mounted read-only.
    closed = _folder("cache folder", cache, "CACHE_DIR")
    if closed and os.path.isdir(cache) and os.access(cache, os.R_OK | os.X_OK):
        closed = warning(closed.check, closed.detail, "Nothing can be downloaded until it can be written to.")
    yield closed or _usable("cache folder", cache)
    places = {os.stat(place).st_dev: place for place in (_nearest(cache), _nearest(data))}
    yield from map(_disk, places.values())


def _nearest(path: Path) -> Path:
    return next(one for one in (path, *path.parents) if os.path.exists(one))


def _usable(check: str, path: Path) -> Finding:
    return ok(check, str(path) if os.path.exists(path) else f"{path}, which the first start makes")


def _folder(check: str, path: Path, setting: str) -> Finding | None:
    nearest = _nearest(path)
    if not nearest.is_dir():
        return fault(check, f"{nearest} is a file", f"Move it, or set {PREFIX}{setting} to a folder.")
    if not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        cure = f"Give this user the folder, or set {PREFIX}{setting} to another."
        return fault(check, f"This user cannot write to {nearest}", cure)
    return None


def _secrets(folder: Path) -> Finding | None:
    if os.path.isdir(folder.parent / "neo4j" / "data") and not os.path.exists(folder / "neo4j"):
        cure = "Restore that file from the copy that the data came from."
        return fault("data folder", f"Neo4j has data, and its password {folder / 'neo4j'} is missing", cure)
    if os.name == "posix" and os.path.isdir(folder) and folder.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return warning("data folder", f"{folder} is open to other users", "Close it with chmod 700.")
    return None


def _disk(place: Path) -> Finding:
    if is_disk_full(place):
        cure = "Free some space. Writes are refused until then, and a running gateway resumes by itself."
        return fault("disk", f"There is no space left on the disk of {place}", cure)
    free = shutil.disk_usage(place).free
    detail = f"{free / GIB:.1f} GiB free at {place}"
    if free >= AMPLE_DISK:
        return ok("disk", detail)
    cure = f"Free some space, or move {PREFIX}DATA_DIR and {PREFIX}CACHE_DIR. The engines stop writing on a full disk."
    return (fault if free < LEAST_DISK else warning)("disk", detail, cure)
