"""Has a language model read a question that the classifier declined. It only picks a kind and names."""

from collections.abc import Sequence

import orjson

from search.models.providers.chat import Chat
from search.questions.classifier import NONE, tokens_of
from search.questions.kinds import KINDS
from search.questions.parsing import Question, with_details
from search.questions.sentence import Name, Sentence


async def read_with_model(chat: Chat, text: str, sentence: Sentence, names: Sequence[Name]) -> Question | None:
    by_text = {one.written: one for one in names if one.matches}
    kinds = {name: kind for name, kind in KINDS.items() if kind.subject != "nothing"}
    choice = {"type": "string", "enum": ["", *by_text]}
    fields = {"kind": {"type": "string", "enum": [NONE, *kinds]}, "x": choice, "y": choice}
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    listed = "\n".join(f"{name}: {kind.title}" for name, kind in kinds.items())
    instructions = (
        f"Say which of these the user asks for, and which names are its X and Y. If none fits exactly, say {NONE}."
    )
    messages = [{"role": "system", "content": f"{instructions}\n\n{listed}"}, {"role": "user", "content": text}]
    try:
        reply = orjson.loads((await chat.complete(messages, chat.token_limit, schema)).text)
    except orjson.JSONDecodeError:
        return None
    name, x, y = (str(reply.get(field)) for field in fields) if isinstance(reply, dict) else (NONE, "", "")
    if name not in kinds or x not in by_text or (kinds[name].second == "always" and y not in by_text):
        return None
    slots = [by_text[x], *([by_text[y]] if y in by_text and kinds[name].second != "never" else [])]
    taken = {at for one in slots for at in one.span}
    rest = tokens_of(" ".join(word for at, word in enumerate(sentence.words) if at not in taken).lower())
    return with_details(name, slots, rest, sentence)
