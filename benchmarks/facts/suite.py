"""Writes a suite for `throughline eval` about a repository, with answers that are worked out from git.

python -m benchmarks.facts.suite PATH > suite.jsonl
"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.facts.judge import BOT, Judge

EACH = 5  # Questions of one kind.

Question = tuple[str, list[str]]  # With its answers. No answers means that it must have none.


class Writer:
    def __init__(self, judge: Judge) -> None:
        self.judge, self.chance = judge, random.Random(2)
        self.users = judge.dependents("HEAD")
        self.inside = {name: users for (kind, name), users in self.users.items() if kind == "folder" and name}

    def some(self, items: object, wordings: str) -> Iterator[tuple[str, str]]:
        """A few of the items, each with one of the wordings, which are separated by bars."""
        listed, choices = sorted(items), wordings.split("|")
        for number, item in enumerate(self.chance.sample(listed, min(EACH, len(listed)))):
            yield item, choices[number % len(choices)]

    def closure(self, folder: str) -> set[str]:
        found, waiting = set(), [folder]
        while waiting:
            new = self.users.get(("folder", waiting.pop()), set()) - found
            found |= new
            waiting += new
        return found - {folder}

    def owners(self) -> Iterator[Question]:
        (_, _), (past, day), *_ = self.judge.dates()
        for commit, wordings in (
            ("HEAD", "who's responsible for {}|{} maintainers?|whose code is {}"),
            (past, f"who owned {{}} on {datetime.fromtimestamp(day, UTC):%d %B %Y}"),
        ):
            owned = (path for path in self.judge.files(commit) if path.endswith((".go", ".rs", ".ts")))
            for path, wording in self.some(owned, wordings):
                if owners := self.judge.owners(commit, path):
                    yield wording.format(path), [f"@{one}" for one in sorted(owners)]

    def dependencies(self) -> Iterator[Question]:
        for name, wording in self.some(self.inside, "what uses {} directly|direct dependents of {}"):
            yield wording.format(name), _components(self.inside[name])
        for name, wording in self.some(self.inside, "what breaks if {} is broken|blast radius of changing {}"):
            yield wording.format(name), _components(self.closure(name))
        outside = {name: users for (kind, name), users in self.users.items() if kind != "folder"}
        for name, wording in self.some(outside, "how many modules directly depend on {}"):
            yield wording.format(name), [str(len(outside[name]))]
        for name, wording in self.some(self.inside, "does {1} need {0}|is {0} one of {1}'s dependencies"):
            user = self.chance.choice([one for one in self.judge.components() if one != name and self._is_package(one)])
            yield wording.format(name, user), ["yes" if user in self.closure(name) else "no"]
        packages = filter(self._is_package, self.judge.components())
        for name, wording in self.some(packages, "could we get rid of {}|is it safe to delete {}"):
            yield wording.format(name), ["no" if name in self.inside else "yes"]

    def history(self) -> Iterator[Question]:
        files = [path for path in self.judge.files("HEAD") if path.endswith((".go", ".rs", ".ts"))]
        for path, wording in self.some(files, "who touched {} most recently|last person to edit {}"):
            last = self.judge.git(
                "log", "-1", "--no-merges", "--format=%aE%n%(trailers:key=Co-authored-by)", "--", path
            )
            yield wording.format(path), list(dict.fromkeys(re.findall(r"[^\s<>]+@[^\s<>]+", last.lower())))
        for path, wording in self.some(files, "what happened to {} in 2025|show the changes to {} during 2025"):
            yield wording.format(path), [commit for commit, year in self._log(path) if year == 2025]
        for path, wording in self.some(files, "which commit introduced {}|why did we create {}"):
            yield wording.format(path), [commit for commit, _ in self._log(path)][-1:]
        commits = Counter[str]()
        for entry in self.judge.git("log", "--format=%x01%at %aE %aN%n%(trailers:key=Co-authored-by)").split("\x01")[
            1:
        ]:
            if _year(entry.split()[0]) == 2025 and not BOT.search(entry.partition("\n")[0]):
                commits.update(set(re.findall(r"[^\s<>]+@[^\s<>]+", entry.lower())))
        regular = (email for email, count in commits.items() if count > 2 and "noreply" not in email)
        for email, wording in self.some(regular, "how many commits did {} make in 2025"):
            yield wording.format(email), [str(commits[email])]

    def plain(self) -> Iterator[Question]:
        for name, wording in self.some(self.judge.components(), "how does {} handle errors|{} timeout example"):
            yield wording.format(name), []

    def _log(self, path: str) -> Iterator[tuple[str, int]]:
        """Through renames. Git would also follow a copy into the history of another file."""
        log = self.judge.git("log", "--no-merges", "--follow", "--name-status", "--format=%x01%H %at", "--", path)
        for commit, at, status, *_ in map(str.split, log.split("\x01")[1:]):
            yield commit, _year(at)
            if status[0] in "AC":
                return

    def _is_package(self, folder: str) -> bool:
        return any(f"{folder}/{name}" in self.judge.files("HEAD") for name in ("go.mod", "Cargo.toml", "package.json"))


def _components(folders: set[str]) -> list[str]:
    return [f"component:{one or '.'}" for one in sorted(folders)]


def _year(seconds: str) -> int:
    return datetime.fromtimestamp(int(seconds), UTC).year


def main() -> None:
    writer = Writer(Judge(Path(sys.argv[1])))
    for write in (writer.owners, writer.dependencies, writer.history, writer.plain):
        for question, answers in write():
            print(json.dumps({"question": question, "answers": answers or "none", "tags": write.__name__}))


if __name__ == "__main__":
    main()
