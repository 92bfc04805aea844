"""Replays Kubernetes' OWNERS files along the main line, to find who owned each folder and was in each alias."""

import posixpath
from contextlib import suppress
from dataclasses import replace

from graph.model.drafts import Claim, EntityDraft, Key
from graph.model.errors import InvalidInput
from ingest.enrich.people import github_account
from ingest.sources.code.components import SOURCE, component_key
from ingest.sources.code.owners_files import (
    ALIASES,
    Named,
    OwnersFile,
    approvers_of,
    is_owners_file,
    read_aliases,
    read_owners,
)
from ingest.sources.git.main_line import MainLine, Periods, Step
from ingest.sources.git.replayed import ReplayedClaims

DETECTOR = "owners-file"
INHERITED_CONFIDENCE = 0.9  # So that a folder's own approvers are listed before those of the folders above it.


class ApproverHistory:
    def __init__(self, main_line: MainLine, origin: str) -> None:
        self._origin = origin
        self.files: dict[str, OwnersFile] = {}  # By folder, as at the last step.
        self.ended: dict[str, Step] = {}  # When each folder that has no OWNERS file lost it.
        self._aliases: dict[str, dict[str, Named]] = {}
        self._owners: Periods[tuple[str, bool], Named] = Periods()  # By name, and whether that is an alias.
        self._members: Periods[tuple[str, str], Named] = Periods()  # By alias and login.
        for step, texts in main_line.replay(is_owners_file):
            for path, text in texts.items():
                with suppress(InvalidInput):  # A revision that does not parse changes nothing.
                    self._read(step, path, text)
            changed = tuple(posixpath.join(posixpath.dirname(path), "") for path in texts)
            for folder in sorted(one for one in {*self.files, *self.ended} if f"{one}/".startswith(changed)):
                approvers = approvers_of(folder, self.files) if folder in self.files else {}
                self._owners.update(step, folder, {(key, key in self._aliases): one for key, one in approvers.items()})

    def add_claims(self, claims: ReplayedClaims) -> None:
        for owned in self._owners.all:
            (name, is_alias), named, folder = owned.key, owned.value, owned.folder
            start = component_key(self._origin, folder) if folder else Key("repo", SOURCE, self._origin)
            end = self._team(name) if is_alias else github_account(named.written)
            confidence = 1.0 if posixpath.dirname(named.path) == folder else INHERITED_CONFIDENCE
            claim = Claim("OWNED_BY", end, start, "text_span", named.span, confidence, detector=DETECTOR)
            claims.add(claim, named.path, owned.start.at, owned.end)
        for member in self._members.all:
            team, person = self._team(member.key[0]), github_account(member.value.written)
            claim = Claim("MEMBER_OF", team, person, "text_span", member.value.span, detector=DETECTOR)
            claims.add(claim, ALIASES, member.start.at, member.end)

    def accounts(self) -> list[EntityDraft]:
        """Of all who have been approvers, or members of an alias."""
        approvers = (one.value for one in self._owners.all if not one.key[1])
        return [github_account(one.written) for one in (*approvers, *(one.value for one in self._members.all))]

    def placed(self, folder: str, placement: Claim) -> Claim:
        """Owners are inherited along PART_OF, so a folder that OWNERS leaves ownerless is placed otherwise."""
        is_ownerless = folder in self.files and not self.files[folder].inherits and not self.files[folder].approvers
        return replace(placement, type="RELATES_TO", relation="inside") if is_ownerless else placement

    def _team(self, alias: str) -> EntityDraft:
        return EntityDraft(Key("team", SOURCE, f"{self._origin}:{alias}"), alias)

    def _read(self, step: Step, path: str, text: str | None) -> None:
        folder = posixpath.dirname(path)
        if path == ALIASES:
            self._aliases = read_aliases(text or "")
            members = {(alias, key): one for alias, named in self._aliases.items() for key, one in named.items()}
            self._members.update(step, "", members)
        elif text is not None:
            self.files[folder] = read_owners(path, text)
            self.ended.pop(folder, None)
        elif self.files.pop(folder, None):
            self.ended[folder] = step
