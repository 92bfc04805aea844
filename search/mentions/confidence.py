"""The confidence that a phrase in a text refers to the entity with that name. Pure."""

import re
from collections.abc import Container

from graph.model import aliases
from graph.model.phrases import UNSPACED, unqualified
from graph.write.mentions import Holder
from search.mentions.matcher import Occurrence
from search.text.words import STOP_WORDS

HANDLE = 0.9
SURE = 0.8  # A distinctive name. Never more: that the words are there does not prove what they mean.
MARKED = 0.7  # An everyday word that the text marks as a name, as in "the billing service".
WEAK = 0.5
FAINT = 0.3

# What pages, folders and sections are called everywhere.
_GENERIC_WORDS = """
    about action admin agenda api apis app appendix apps architecture archive assets authors backend backlog
    background bin bug bugs build change changelog changes checklist ci cli client cmd code codeowners common conduct
    config configuration contact contents contributing contributors core data default demo design dev development dist
    doc docs documentation draft drafts example examples faq faqs feature features file files fix frontend general
    getting glossary go guide guidelines help home howto index info install installation internal intro introduction
    issue issues items lib libs licence license links list log main meeting meetings misc new next note notes other
    overview package packages page pages pkg plan policy process project projects pull questions quickstart random
    readme reference references release releases request requests resources review roadmap scripts sdk server service
    services settings setup spec src start started status steps summary support system task tasks team teams template
    templates test testing tests title todo tools tutorial typo ui untitled update updates usage user users util utils
    vendor web welcome wiki wip work
"""
GENERIC = frozenset(_GENERIC_WORDS.split())

_KIND_WORDS = {
    "component": ("component", "package", "module", "library", "crate", "folder", "directory"),
    "package": ("package", "module", "library", "crate", "dependency", "bump", "upgrade"),
    "service": ("service", "app"),
    "repo": ("repo", "repository"),
    "team": ("team", "squad"),
    "customer": ("customer", "account"),
}
_BREAK = re.compile(r"[,;:!?|()\[\]\0]|\.\s|\n\s*[\n*#>-]")
_JOINED_BEFORE = re.compile(r"\w(?:[_/.\\]|::)\Z")
_JOINED_AFTER = re.compile(r"[_@]\w|\.[a-z]")
_WORD_BEFORE = re.compile(r"(\w+) [`*\"]*\Z")
_WORD_AFTER = re.compile(r"[`*\"]* (\w+)")
_MID_SENTENCE = re.compile(r"[\w,;(\"“)] ?[*_\"“]*\Z")
_UNSPACED = re.compile(f"[{UNSPACED}]")
COINED_LENGTH = 7  # A rare word this long, such as "otelhttp", was made up as a name.
CONTEXT = 24  # Code points looked at on either side.


def mention_confidence(text: str, found: Occurrence, holder: Holder, everyday: Container[str]) -> float:
    """0 where they do not mean it. `everyday` holds the words that are common in the language."""
    before, written = text[max(0, found.start - CONTEXT) : found.start], text[found.start : found.end]
    after, name = text[found.end : found.end + CONTEXT], unqualified(holder.value)
    if holder.alias_type == aliases.EMAIL:
        return HANDLE if written.casefold() == name.casefold() else 0
    if holder.alias_type in aliases.ACCOUNT_TYPES or name.startswith("@"):
        return HANDLE if before.endswith("@") and not before[-2:-1].isalnum() and after[:1] not in ("-", "/") else 0
    if _is_part_of_more(before, written, after, name):
        return 0
    if _is_commonplace_file(name, holder):
        return 0
    if holder.alias_type == aliases.PATH and not name.isalnum():
        return SURE if written.casefold() == name.strip("./").casefold() or name[:1] == "." == before[-1:] else 0

    words = found.phrase.split()
    if _UNSPACED.search(found.phrase):
        return SURE if len(words) > 3 else WEAK if len(words) > 1 else 0
    telling = [word for word in words if word not in STOP_WORDS and word not in GENERIC and len(word) > 2]
    marked = _is_marked(before, after, holder)
    if not any(not word.isdigit() for word in telling):
        return MARKED if marked and (len(words) > 1 or found.phrase not in GENERIC) else _as_title(written, name, words)
    rare = any(word not in everyday for word in telling if not word.isdigit())
    as_named = written == name or _is_capitalised(written)
    if holder.entity_type == "person" and written.islower() and len(words) == 1 and not rare:
        return 0
    if _needs_marking(written, len(words), rare, holder):
        return MARKED if marked else 0
    if len(words) > 1:
        return SURE if (as_named and not written.islower()) or rare or not holder.is_document else WEAK
    if holder.entity_type == "component" and holder.alias_type == aliases.SHORT and not marked:
        return WEAK  # It may be a term of the trade, such as "histogram". If so, many documents use it.
    if rare:
        return SURE if as_named or not holder.is_document else FAINT
    if marked:
        return MARKED
    if _is_capitalised(written) and not written.isupper() and _MID_SENTENCE.search(before):
        return WEAK
    return 0 if holder.is_document or len(written) < 4 else FAINT


def _is_commonplace_file(name: str, holder: Holder) -> bool:
    """Every project has a README.md, so the bare name does not tell which is meant."""
    stem = name.rpartition(".")[0].casefold()
    return holder.is_document and holder.alias_type in (aliases.PATH, aliases.SHORT) and stem in GENERIC


def _needs_marking(written: str, word_count: int, is_rare: bool, holder: Holder) -> bool:
    """Folders and libraries are named with plain words, such as "storage" or "backtrace", which prose uses too."""
    if holder.entity_type == "package":
        return word_count == 1 or " " in written  # "source map" is not the library source-map.
    if holder.entity_type != "component" or word_count > 1:
        return False
    return not is_rare or (holder.alias_type == aliases.SHORT and len(written) < COINED_LENGTH)


def _is_part_of_more(before: str, written: str, after: str, name: str) -> bool:
    """The words run over a break in the sentence, or are only part of a path, an address or a hyphenated name."""
    if len(_BREAK.findall(written)) > len(_BREAK.findall(name)) + name.count("."):
        return True
    hyphenated = written.islower() and ((before[-1:] == "-" and before[-2:-1].isalnum()) or after[:1] == "-")
    return bool(hyphenated or _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(after))


def _is_capitalised(written: str) -> bool:
    return all(not word[0].islower() for word in written.split() if word.lower() not in STOP_WORDS)


def _as_title(written: str, name: str, words: list[str]) -> float:
    """Small words make a name only when there are several, spelt just as the name is."""
    generic = all(word in GENERIC or word in STOP_WORDS for word in words) and not GENERIC.isdisjoint(words)
    return WEAK if len(words) > 1 and written == name and not written.islower() and not generic else 0


def _is_marked(before: str, after: str, holder: Holder) -> bool:
    if holder.is_document:
        return False
    kinds = _KIND_WORDS.get(holder.entity_type, (holder.entity_type,))
    beside = (match[1].lower() for match in (_WORD_BEFORE.search(before), _WORD_AFTER.match(after)) if match)
    is_scope = holder.entity_type == "component" and before[-1:] in ("", "\n") and after.startswith(": ")
    return is_scope or (before.endswith("`") and after.startswith("`")) or any(word in kinds for word in beside)
