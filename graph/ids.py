"""Ids and hashes. An id is derived from what it names, so the same thing always gets the same one."""

import json
from collections.abc import Mapping
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import orjson

from graph.aliases import alias_key
from graph.drafts import Alias, Key
from graph.errors import InvalidInput

ID_LENGTH = 32


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, tuple) else str(value)


def digest(*parts: object) -> str:
    """32 hexadecimal digits that stand for these values."""
    try:
        encoded = orjson.dumps(parts, default=_plain, option=orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError as error:
        raise InvalidInput(f"a value cannot be stored: {error}") from error
    return blake2b(encoded, digest_size=ID_LENGTH // 2).hexdigest()


@lru_cache(maxsize=16384)
def entity_id(workspace: str, key: Key) -> str:
    return digest(workspace, *key)


def placeholder_key(alias: Alias, latent: bool = False) -> Key:
    """A placeholder is keyed by its alias alone, since its type is only a guess."""
    return Key("", "latent" if latent else "placeholder", f"{alias.type}:{alias_key(alias.value)}")


def to_json(metadata: Mapping[str, Any] | None) -> str:
    """Metadata as stored: the same text for the same values."""
    if not metadata:
        return "{}"
    try:
        return json.dumps(dict(metadata), ensure_ascii=False, sort_keys=True, separators=(",", ":"), allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"metadata is not JSON: {error}") from error
