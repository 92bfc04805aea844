"""Follows a write through until nothing more follows from it."""

from graph.edges import Folded, refold
from graph.identity import resolve_identities
from graph.support import check_support
from graph.write import Write


async def settle(write: Write) -> dict[str, Folded]:
    """Identity decides which fact evidence belongs to, facts what is supported, and support may change identity."""
    folded: dict[str, Folded] = {}
    while write.new_identifiers or write.to_identify or write.evidence or write.facts or write.to_support:
        await write.flush()
        await resolve_identities(write)
        await write.flush()
        folded |= await refold(write)
        await check_support(write)
    return folded
