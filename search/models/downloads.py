"""Model files from Hugging Face, kept in the user's cache. Those of the default models are pinned by content."""

import hashlib
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from graph.model.errors import Unavailable

log = logging.getLogger(__name__)

LISTING_SECONDS = 30
LISTING = ".fetched"


@dataclass(frozen=True, slots=True)
class PinnedModel:
    repository: str
    files: Mapping[str, str]  # The SHA-256 of each file, by its path in the repository.


def folder_of(repository: str, cache_dir: Path) -> Path:
    return cache_dir / repository.replace("/", "--")


def is_fetched(folder: Path) -> bool:
    """Whether all the files of an unpinned model have been downloaded."""
    listing = folder / LISTING
    return listing.is_file() and all((folder / name).is_file() for name in listing.read_text().split())


def fetch(model: PinnedModel, cache_dir: Path) -> Path:
    """The folder that holds the model's files. It touches the network only for one that is missing or damaged."""
    folder = folder_of(model.repository, cache_dir)
    try:
        if any(file_digest(folder / name) != digest for name, digest in model.files.items()):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / ".lock"):
                for name, digest in model.files.items():
                    if file_digest(folder / name) != digest:
                        _download(model.repository, name, digest, folder)
    except OSError as error:
        raise Unavailable(f"cannot keep the model {model.repository} in {folder}: {error}") from error
    return folder


def fetch_chosen(repository: str, choose: Callable[[Sequence[str]], list[str]], cache_dir: Path) -> Path:
    """The folder that holds the chosen files, as they were when first fetched. Only that fetch uses the network."""
    folder = folder_of(repository, cache_dir)
    if is_fetched(folder):
        return folder
    from huggingface_hub import hf_hub_download, model_info

    try:
        model = model_info(repository, timeout=LISTING_SECONDS)
        names = choose([file.rfilename for file in model.siblings or ()])
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if not is_fetched(folder):
                for name in names:
                    log.info("Downloading %s of %s", name, repository)
                    hf_hub_download(repository, name, revision=model.sha, local_dir=folder)
                (folder / LISTING).write_text("\n".join(names))
    except Exception as error:
        raise Unavailable(
            f"cannot download {repository} from Hugging Face: {_first_cause(error)}. "
            "Check its name and the network, set HF_ENDPOINT to a mirror, or name a folder that holds it"
        ) from error
    return folder


def _download(repository: str, name: str, digest: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download  # Slow to import, and a second start has no use for it.

    log.info("Downloading %s of %s", name, repository)
    target = folder / name
    target.unlink(missing_ok=True)
    try:
        hf_hub_download(repository, name, local_dir=folder)  # It draws its own progress bar.
    except Exception as error:
        raise Unavailable(
            f"cannot download {name} of {repository} from Hugging Face: {_first_cause(error)}. "
            f"Check the network, set HF_ENDPOINT to a mirror, or put the file at {target}"
        ) from error
    if (found := file_digest(target)) != digest:
        target.unlink(missing_ok=True)
        raise Unavailable(
            f"{name} of {repository} has SHA-256 {found}, not the pinned {digest}. "
            f"Try again, or put the pinned file at {target}"
        )


def file_digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _first_cause(error: BaseException) -> str:
    while error.__cause__ is not None:
        error = error.__cause__
    return f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.')}"
