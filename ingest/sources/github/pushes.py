"""The commits of a push, under the keys that the git importer gives them."""

from dataclasses import replace

from graph.model import aliases
from graph.model.drafts import Alias, Batch, Claim, DocumentDraft, Key
from ingest.enrich.people import Signature, person
from ingest.enrich.references import is_revert, item_claims
from ingest.origins import side_origin
from ingest.sources.code.components import SOURCE as GIT
from ingest.sources.code.credit import is_routine
from ingest.sources.files.pages import TITLE_LENGTH
from ingest.sources.git.commits import CO_AUTHOR_WEIGHT, indexed_text
from ingest.sources.git.history import co_authors_in
from ingest.sources.git.remotes import commit_url
from ingest.sources.github.accounts import repository_entity
from ingest.sources.github.components import component_claims
from ingest.sources.github.payloads import PayloadFactory
from ingest.sources.github.records import (
    PushedCommit,
    WebhookBody,
)


def push_batch(remote: str, push: WebhookBody, factory: PayloadFactory) -> Batch | None:
    """Commits to the default branch. They get their own origin, so importing an older clone does not prune them."""
    default = push.repository.default_branch or push.repository.master_branch
    if push.ref != f"refs/heads/{default}" or not push.commits:
        return None
    commits = [_commit(remote, PushedCommit.parse(one.raw), factory) for one in push.commits]
    return Batch(commits, origin=side_origin(remote, "pushes"))


def _commit(remote: str, record: PushedCommit, factory: PayloadFactory) -> DocumentDraft:
    signature, subject = Signature(record.author_name, record.author_email), record.message.partition("\n")[0]
    hash_, message = record.id.lower(), indexed_text(record.message, signature.name, signature.is_bot)
    is_work = not (signature.is_bot or is_routine(subject) or is_revert(subject))
    claims = [Claim("PART_OF", repository_entity(remote), detector="commit", weight=float(is_work))]
    if any(signature):
        author = person(signature, GIT, remote)
        if login := record.author_login:  # The one place where GitHub ties an address to an account.
            author = replace(author, aliases=(*author.aliases, Alias(aliases.GITHUB, login)))
        claims.append(Claim("AUTHORED_BY", author, detector="commit-author"))
    for other in dict.fromkeys(co_authors_in(record.message)):
        if any(other) and other != signature:
            claims.append(
                Claim("AUTHORED_BY", person(other, GIT, remote), detector="co-authored-by", weight=CO_AUTHOR_WEIGHT)
            )
    paths = {*record.added, *record.modified, *record.removed}
    return DocumentDraft(
        key=Key("commit", GIT, f"{remote}:{hash_}"),
        title=message.partition("\n")[0][:TITLE_LENGTH].strip() or hash_[:12],
        text=message,
        url=commit_url(remote, hash_),
        metadata={"hash": hash_},
        author=signature.author() if any(signature) else None,
        occurred_at=record.timestamp,
        updated_at=record.timestamp,
        container=remote,
        source_event_id=factory.event_id,
        aliases=(Alias(aliases.COMMIT, hash_),),
        claims=(
            *claims,
            *component_claims(paths, remote, factory.maps, is_work),
            *item_claims(message, remote, may_resolve=not is_revert(subject)),
        ),
    )
