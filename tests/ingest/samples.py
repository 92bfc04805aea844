"""Small sources for tests, and a plain view of what a connector read from one."""

import os
import subprocess
from dataclasses import replace

from graph.model.drafts import Batch, EntityDraft, Key, Placeholder
from ingest.connector import Listed, Problem
from ingest.raw.assembly import without_store


def write(folder, files):
    """A file whose content is None is deleted."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


class Repository:
    def __init__(self, path):
        self.path = write(path, {})
        self.day = 0
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        date = f"2024-01-{max(self.day, 1):02}T00:00:00Z"
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_AUTHOR_DATE": date,
            "GIT_COMMITTER_DATE": date,
        }
        command = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@acme.test", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.path, env=environment, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def commit(self, files, message="Change things", author="Ada Lovelace <ada@acme.test>"):
        """Each commit is a day after the last, from 1 January 2024."""
        self.day += 1
        write(self.path, files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--allow-empty-message", "-m", message, f"--author={author}")
        return self.git("rev-parse", "HEAD")


def configured(context, config):
    """The context with a source's settings, as a sync passes them."""
    private = context.include_private or config.include_private
    return replace(context, origin=config.origin or context.origin, include_private=private)


class Read:
    """Documents and entities by their source id without the origin."""

    def __init__(self, reading):
        self.source, self.kind, self.origin = reading.source, reading.kind, reading.origin
        self.items = list(without_store(reading.items))
        batches = [item for item in self.items if isinstance(item, Batch)]
        problems = [item for item in self.items if isinstance(item, Problem)]
        self.documents = {self.name(each.key): each for batch in batches for each in batch.documents}
        self.entities = {self.name(each.key): each for batch in batches for each in batch.entities}
        self.problems = [problem.message for problem in problems]
        self.skipped = sum(problem.skipped for problem in problems)
        self.spared = {self.name(problem.spares) for problem in problems if problem.spares}
        self.listed = next((item.types for item in self.items if isinstance(item, Listed)), None)

    def name(self, end):
        match end:
            case Key(type="repo"):
                return "repo"
            case Key():
                return end.source_id.removeprefix(f"{self.origin}:")
            case EntityDraft():
                return end.name
            case Placeholder():
                return end.alias.value.removeprefix(f"{self.origin}:")

    def facts(self, type):
        """The quote behind each (start, end) that a document claims."""
        return {
            (self.name(claim.start or document.key), self.name(claim.end or document.key)): (
                document.text[slice(*claim.span)] if claim.span else None
            )
            for document in self.documents.values()
            for claim in document.claims
            if claim.type == type
        }

    def ends(self, start, type):
        return {end for (this, end) in self.facts(type) if this == start}
