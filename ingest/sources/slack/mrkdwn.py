"""Joins a message's text, blocks, attachments and files into one mrkdwn string, and turns that into plain text."""

import re
from collections.abc import Callable, Iterator
from html import escape

from graph.model.aliases import alias_key
from ingest.sources.chat import Piece, fenced, quoted
from ingest.sources.slack.records import Attachment, Block, File, Message
from ingest.text import clean

# Renders a mention, given its sigil (@, #, or ^ for a user group), its id and its label.
Resolve = Callable[[str, str, str], Piece]

_TOKEN = re.compile(r"<([^<>|\s][^<>|\n]*+)(?:\|([^<>]*+))?>")
_NAMED = re.compile(r"(@|#|!subteam\^)([A-Z0-9]{2,64})")
_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:\S")
_PARAGRAPHS = ("rich_text_section", "rich_text_preformatted", "rich_text_quote")


def mrkdwn_of(message: Message) -> str:
    """Rich text repeats `text`, and `text` repeats the other blocks of an app, so repeats are dropped."""
    text, blocks = message.text, message.blocks
    laid_out = [line for block in blocks if block.type != "rich_text" for line in _block(block)]
    if not text:
        lines = [line for block in blocks for line in _block(block)]
    else:
        lines = laid_out if " ".join(text.split()) in " ".join(" ".join(laid_out).split()) else [text, *laid_out]
    own = "\n".join(lines)
    lines += [quoted(_attachment(one, own)) for one in message.attachments]
    lines += [_file(one) for one in message.files]
    return "\n".join(filter(None, lines))


def mentioned_ids(source: str) -> set[str]:
    """The ids of the people and channels that it mentions."""
    return {named[2] for token in _TOKEN.finditer(source) if (named := _NAMED.fullmatch(token[1]))}


def pieces_of(source: str, resolve: Resolve) -> list[Piece]:
    source = fenced(source)
    pieces: list[Piece] = []
    end = 0
    for token in _TOKEN.finditer(source):
        pieces += [_unescaped(source[end : token.start()]), _token(token, resolve)]
        end = token.end()
    return [*pieces, _unescaped(source[end:])]


def _unescaped(text: str) -> str:
    """Slack escapes these three and no others."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _token(token: re.Match[str], resolve: Resolve) -> Piece:
    target, label = _unescaped(token[1]), _unescaped(token[2] or "").strip()
    if named := _NAMED.fullmatch(target):
        return resolve(named[1][-1], named[2], label.lstrip("@#"))
    if target.startswith("!"):
        return label if label and "^" in target else f"@{target[1:]}"
    if not _SCHEME.match(target):
        return _unescaped(token[0])
    target = target.removeprefix("mailto:").removeprefix("tel:")
    return target if not label or alias_key(label) == alias_key(target) else f"{label} ({target})"


def _link(url: str, label: str) -> str:
    return f"<{url}|{escape(_unescaped(label), quote=False)}>" if url else label


def _block(block: Block) -> Iterator[str]:
    kind = block.type
    if kind in _PARAGRAPHS:
        words = "".join(map(_inline, block.elements)).strip()
        yield f"```{words}```" if kind == "rich_text_preformatted" else words
    elif kind == "button":
        if block.url:
            yield _link(block.url, block.text_objects[0].text if block.text_objects else "")
    elif block.text:
        yield block.text
    else:
        for inner in (*block.title, *block.text_objects, *block.fields, *block.elements, *block.accessory):
            yield from filter(None, _block(inner))
        for row in block.rows:
            yield " | ".join(" ".join(_block(cell)) for cell in row)


def _inline(element: Block) -> str:
    match element.type:
        case "user":
            return f"<@{element.user_id}>"
        case "channel":
            return f"<#{element.channel_id}>"
        case "usergroup":
            return f"<!subteam^{element.usergroup_id}>"
        case "broadcast":
            return f"<!{element.range}>"
        case "emoji":
            return f":{element.name}:"
        case "link":
            return _link(element.url, element.text)
    words = escape(clean(str(element.raw.get("text") or "")), quote=False)  # Its spaces separate the words.
    return f"`{words}`" if element.is_code else words


def _attachment(attachment: Attachment, own: str) -> list[str]:
    url = attachment.title_link or attachment.from_url
    lines = [
        attachment.pretext,
        _link("" if url in _unescaped(own) else url, attachment.title),
        attachment.text,
        *(": ".join(filter(None, (field.title, field.value))) for field in attachment.fields),
        *(line for block in attachment.blocks for line in _block(block)),
    ]
    return lines if any(lines) else [attachment.fallback]


def _file(file: File) -> str:
    if not (name := file.title or file.name):  # It was deleted, or lies beyond the plan's limit.
        return ""
    elsewhere = (file.external_url or file.url_private) if file.is_external else ""
    return f"[file: {_link(elsewhere if _SCHEME.match(elsewhere) else '', escape(name, quote=False))}]"
