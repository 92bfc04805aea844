"""One run against the API.

The state has an entry for each repository: `since` from its last finished listing, and `next` and `started` while one
is under way. Items are listed in order of creation, so that an edit meanwhile moves nothing between pages.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any

from graph import times
from graph.errors import Forbidden, InvalidInput, NotFound
from ingest.connector import Checkpoint, Context, Item, Listed, Problem, fetched
from ingest.dates import parse_date
from ingest.github.accounts import repository_batch
from ingest.github.api import Api
from ingest.github.config import GitHubConfig
from ingest.github.fields import text, when
from ingest.github.items import FORMER
from ingest.github.news import UNDATED, News, files_part, item_parts, remark_part, timeline_parts
from ingest.github.places import DOCUMENT_TYPES, PULL, SOURCE, Place, place_of, repository_of
from ingest.github.teams import Team, member_links, owns, repository_link
from ingest.github.thread import COMMENT, REVIEW, REVIEW_COMMENT
from ingest.live.service import Pull
from ingest.payloads import ITEM, Json, Part

OVERLAP = 120 * times.SECOND  # A change may take a moment to show in a listing.
FETCHED = "fetched"  # The part that says at which state of an item its thread was last read whole.


def pull(config: GitHubConfig, run: Pull, context: Context) -> Generator[Item]:
    if config.repositories or config.organization:
        with Api(config, context, run.transport) as api:
            yield from fetched(_Run(config, run, context, api).items())


class _Run:
    def __init__(self, config: GitHubConfig, run: Pull, context: Context, api: Api) -> None:
        self._config, self._full, self._context, self._api = config, run.full, context, api
        self._state: dict[str, Json] = dict(run.state.get("repositories", {}))
        self._stored: set[str] = set()  # Repositories that are known to be in the graph.

    def items(self) -> Iterator[Item]:
        """A repository that cannot be read keeps no other from being read, and then fails the run."""
        config, failure = self._config, None
        listed = config.repositories or (
            one["full_name"] for one in self._api.all(f"/orgs/{config.organization}/repos")
        )
        names = list(dict.fromkeys(name.lower() for name in listed))
        for name in names:
            try:
                yield from self._repository(name)
            except (Forbidden, NotFound) as error:
                failure = failure or error
                yield Problem(f"{name}: {error}")
        if self._full and not config.repositories and not failure:
            for name in sorted(self._state.keys() - names):
                yield Listed(self._state.pop(name)["remote"], SOURCE, DOCUMENT_TYPES)
        if self._full and config.organization:
            yield from self._teams(config.organization)
        yield self._checkpoint()
        if failure:
            raise failure

    def _checkpoint(self) -> Checkpoint:
        return Checkpoint({"repositories": dict(self._state)})

    def _repository(self, name: str) -> Iterator[Item]:
        response = self._api.request("GET", f"/repos/{name}")
        record = self._api.record(response)
        if not (remote := repository_of(record)):
            raise InvalidInput(f"GitHub gave {name} no html_url; is the source's url that of its API?")
        now = parse_date(response.headers["date"]) if "date" in response.headers else times.now()
        audience, path = self._config.audience_of(record), f"/repos/{record['full_name']}"
        reader = _Repository(self._api, self._context, News(self._context.maps, audience, True), path, record, now)
        setting = {"remote": remote, "audience": list(audience or ())}
        state = self._state.get(name, {})
        former = state.get("former") or (state.get("remote") if state.get("remote") != remote else None)
        if any(state.get(one) != value for one, value in setting.items()):
            state = {**setting, "former": former}  # Every item must be written again.
        resumes = bool(state.get("next")) and (state["whole"] or not self._full)
        since = None if self._full else state.get("since")
        if resumes:
            pages = self._api.pages_from(state["next"])
        else:
            state = {**state, "started": now, "whole": since is None}
            pages = self._api.pages(f"{path}/issues", state="all", sort="created", direction="asc", since=since)
        for page in pages:
            for one in page.records:
                yield from reader.item(one, former)
            self._state[name] = state = {**state, "next": page.next}
            yield self._checkpoint()
        if state.get("since"):
            yield from reader.edited_remarks(state["since"])
        yield from reader.releases(remote)
        if reader.has_items or not audience:
            self._stored.add(remote)
            yield repository_batch(remote, record, audience)
        if self._full and not resumes:
            yield Listed(remote, SOURCE, DOCUMENT_TYPES)
        if former:  # It was renamed or moved, and its items are now all under its new name.
            yield Listed(former, SOURCE, DOCUMENT_TYPES)
        since = times.moment(state["started"] - OVERLAP).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._state[name] = {**setting, "since": since}
        yield self._checkpoint()

    def _teams(self, organization: str) -> Iterator[Item]:
        said: set[str] = set()
        origins = {one["remote"].rpartition("/")[0] for one in self._state.values()}
        origins = {one for one in origins if one.endswith(f"/{organization.lower()}")}
        try:
            for team in map(Team.of, self._api.all(f"/orgs/{organization}/teams")):
                path = f"/orgs/{organization}/teams/{team.slug}"
                links = team.placement() | member_links(self._api.all(f"{path}/members"))
                for repository in filter(owns, self._api.all(f"{path}/repos")):
                    audience = self._config.audience_of(repository)
                    if not audience or repository_of(repository) in self._stored:
                        links |= repository_link(repository, audience)
                said.update(filter(None, (one.source_id for one in team.assertions(links))))
                origins.add(team.origin)
                yield from team.items(links, whole=True)
        except (Forbidden, NotFound) as error:
            yield Problem(f"the teams of {organization} were not read; the token must read its members ({error})")
            return
        yield from (Listed(origin, SOURCE, frozenset({"team"}), frozenset(said)) for origin in origins)


class _Repository:
    def __init__(self, api: Api, context: Context, news: News, path: str, record: Json, now: int) -> None:
        self._api, self._context, self._news, self._path, self._now = api, context, news, path, now
        self._default_branch = text(record, "default_branch")
        self.has_items = False

    def item(self, record: Json, former: str | None) -> Iterator[Item]:
        if not (place := place_of(record)):
            raise InvalidInput(f"GitHub listed an item of {self._path} with no html_url")
        try:
            parts = list(item_parts(record, self._default_branch))
            if former:
                parts.append(Part(f"{FORMER}{former}#{place.number}", {}, UNDATED))
            stamp = {name: record.get(name) for name in ("updated_at", "comments")}
            if self._context.recall(place.key).get(FETCHED) == stamp:
                yield self._news.item(place, parts)
            else:
                parts += [*self._thread(place, parts[0].at), Part(FETCHED, stamp, UNDATED)]
                whole = (COMMENT, REVIEW, REVIEW_COMMENT)
                yield replace(self._news.item(place, parts), whole=whole, listed_at=self._now)
            self.has_items = True
        except (InvalidInput, NotFound) as error:
            yield Problem(f"{place.name}: {error}", skipped=1, spares=place.key)

    def _thread(self, place: Place, seen_at: int | None) -> Iterator[Part]:
        """The timeline holds the comments and the reviews."""
        for event in self._api.all(f"{self._path}/issues/{place.number}/timeline"):
            yield from timeline_parts(event, seen_at)
        if place.type == PULL:
            path = f"{self._path}/pulls/{place.number}"
            record = self._api.record(self._api.request("GET", path))
            yield from item_parts(record, self._default_branch)
            if record.get("review_comments") != 0:
                yield from map(remark_part, self._api.all(f"{path}/comments"))
            if (files := changed_files(self._api, path)) is not None:
                yield files_part(files, when(record, "updated_at"))

    def edited_remarks(self, since: str) -> Iterator[Item]:
        """Editing a comment need not change its item's date."""
        for kind in ("issues", "pulls"):
            for page in self._api.pages(f"{self._path}/{kind}/comments", since=since):
                for record in page.records:
                    if place := place_of(record):
                        yield self._news.item(place, [remark_part(record)])

    def releases(self, remote: str) -> Iterator[Item]:
        for page in self._api.pages(f"{self._path}/releases"):
            for record in page.records:
                if not record.get("draft"):
                    self.has_items = True
                    part = Part(ITEM, _without_counts(record), when(record, "updated_at"))
                    yield self._news.release(remote, text(record, "tag_name"), part)


def _without_counts(release: Json) -> dict[str, Any]:
    """Its assets' download counts would make it news at every run."""
    return {name: value for name, value in release.items() if name not in ("assets", "reactions")}


def changed_files(api: Api, pull_path: str) -> list[Json] | None:
    """None where GitHub cannot work out the diff, which it answers with status 422."""
    try:
        return api.all(f"{pull_path}/files")
    except InvalidInput:
        return None
