"""When a source runs next, and whether it then lists everything. Pure."""

from graph.model.times import SECOND
from graph.state.sync_states import SyncState
from ingest.sync.sources import ConfiguredSource

MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
FIRST_RETRY = MINUTE
LONGEST_RETRY = HOUR  # Or the source's own interval, if that is longer.
LONGEST_BEFORE_LISTING = 5 * MINUTE  # After a full run that was resumed, and so could not prune.


def next_run(source: ConfiguredSource, state: SyncState, now: int) -> int | None:
    """None for a source that is not polled."""
    if not source.is_polled:
        return None
    if state.requested or state.run or state.finished_at is None or state.fingerprint != source.fingerprint():
        return now
    every = int(source.config.every_minutes * MINUTE)
    if state.failures:
        pause = min(every, FIRST_RETRY) << min(state.failures - 1, 40)
        return state.finished_at + min(pause, max(every, LONGEST_RETRY))
    return state.finished_at + (min(every, LONGEST_BEFORE_LISTING) if state.owes_listing else every)


def lists_everything(source: ConfiguredSource, state: SyncState, now: int) -> bool:
    if source.service is None or state.listed_at is None or state.owes_listing:
        return True
    asked = state.full_asked_at is not None and state.full_asked_at >= state.listed_at
    return asked or now - state.listed_at >= source.config.full_every_hours * HOUR
