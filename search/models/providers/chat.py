"""A language model at OpenAI, or at any server with the same API."""

import asyncio
import re
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from graph.model.errors import Unavailable
from search.models.local.loading import Loading
from search.models.providers.calls import INDEXING_WAIT_SECONDS, Account, RetryingCaller, StatusError
from search.models.providers.openai import URL, open_client

if TYPE_CHECKING:
    import httpx2

PROVIDER = "The language model"
ANSWER_WAIT_SECONDS = 5.0  # The longest that a user's question waits for a retry.
OLDER_LIMIT, NEWER_LIMIT = "max_tokens", "max_completion_tokens"
_LIMIT_TOO_HIGH = re.compile(r"max_(completion_)?tokens|context (length|size|window)", re.IGNORECASE)

Messages = Sequence[Mapping[str, str]]


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    refused: bool = False
    cut_off: bool = False
    tokens: int | None = None  # In and out, if the server says.


@dataclass(frozen=True, slots=True)
class Reasoning:
    effort: str | None = None  # None leaves it to the model.
    tokens: int = 0  # Allowed on top of the reply, since a server counts both against one limit.


class Chat:
    def __init__(
        self,
        model: str,
        account: Account,
        most_output: int,
        reasoning: Reasoning,
        transport: "httpx2.AsyncBaseTransport | None" = None,
    ) -> None:
        self.model, self.url, self.most_output, self.reasoning = model, account.url, most_output, reasoning
        self.seconds = account.seconds
        self._caller = RetryingCaller(PROVIDER, account)
        self._client = Loading(partial(open_client, account, transport))
        self._reasons = reasoning.effort not in (None, "none")  # Otherwise it is learnt from the server's answers.
        self._is_openai = (account.url or URL) == URL
        self._limit_name = NEWER_LIMIT if self._is_openai else OLDER_LIMIT  # Many other servers know only the older.
        self._options: dict[str, Any] = {"temperature": 0, "store": False}
        if reasoning.effort:
            self._options["reasoning_effort"] = reasoning.effort

    @property
    def token_limit(self) -> int:
        """The most that a request may generate. It rises once the model is seen to reason."""
        return self.most_output + (self.reasoning.tokens if self._reasons else 0)

    async def close(self) -> None:
        if client := self._client.loaded:
            await client.close()

    async def complete(self, messages: Messages, limit: int, schema: Mapping[str, Any] | None = None) -> Completion:
        """With a schema, the reply must fit it. Raises InvalidInput if the request is at fault, or Unavailable.

        A reply that is cut off is worth asking for again if `token_limit` has risen above `limit`.
        """
        held = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}}
        await self._client.get()

        async def send() -> Completion:
            answer = await self._create(messages, limit, **({"response_format": held} if schema else {}))
            message, reason, usage = answer.choices[0].message, answer.choices[0].finish_reason, answer.usage
            counted = usage and usage.completion_tokens_details and usage.completion_tokens_details.reasoning_tokens
            if counted or _shows_reasoning(message) or (reason == "length" and not message.content):
                self._reasons = True
            return Completion(
                message.content or "",
                refused=bool(message.refusal) or reason == "content_filter",
                cut_off=reason == "length",
                tokens=usage.total_tokens if usage else None,
            )

        return await self._caller.call(send, INDEXING_WAIT_SECONDS)

    async def stream(self, messages: Messages) -> AsyncGenerator[Completion]:
        """The reply in pieces. One that breaks off raises Unavailable, and is not asked for again."""
        await self._client.get()
        limit, send = 0, partial(self._create, messages, None, stream=True)
        while self.token_limit > limit:  # Once more, if reasoning took all the tokens before it was known to reason.
            events = await self._caller.call(send, ANSWER_WAIT_SECONDS)
            limit, has_text = self.token_limit, False
            async with aclosing(self._pieces(events)) as pieces:
                async for piece in pieces:
                    has_text |= bool(piece.text)
                    if piece.cut_off and not has_text:
                        self._reasons = True
                        break
                    yield piece
                else:
                    return
        raise Unavailable(f"{PROVIDER} {spent_on_reasoning(limit)}")

    async def _pieces(self, events: Any) -> AsyncGenerator[Completion]:
        ended = False
        async with events:
            while True:
                try:
                    event = await asyncio.wait_for(anext(events, None), self.seconds)
                except Exception as error:  # The network's, the SDK's, or the time-out.
                    raise Unavailable(f"{PROVIDER} broke off its answer: {type(error).__name__}") from error
                if event is None:
                    break
                for choice in (event.choices or [])[:1]:
                    delta, reason = choice.delta, choice.finish_reason
                    ended |= reason is not None
                    self._reasons |= _shows_reasoning(delta)
                    refused = bool(delta and delta.refusal) or reason == "content_filter"
                    yield Completion((delta and delta.content) or "", refused, cut_off=reason == "length")
        if not ended:
            raise Unavailable(f"{PROVIDER} broke off its answer")

    async def _create(self, messages: Any, most: int | None, **more: Any) -> Any:
        """Asks again, with other options, while the server's complaints show how."""
        import openai

        client = await self._client.get()
        while True:
            limit = most or self.token_limit
            options: dict[str, Any] = self._options | {self._limit_name: limit}
            try:
                return await client.chat.completions.create(model=self.model, messages=messages, **options, **more)
            except openai.APIStatusError as error:
                complaint = str(error.body) if error.status_code in (400, 422) else ""
                self._adapt(complaint)
                if self._options | {self._limit_name: limit} != options:
                    continue
                if limit <= self.most_output or not _LIMIT_TOO_HIGH.search(complaint):
                    raise StatusError(error.status_code, error.response.headers, error.body) from error
                most = max(limit // 2, self.most_output)  # A small model has less room than is allowed for reasoning.

    def _adapt(self, complaint: str) -> None:
        """OpenAI's reasoning models take no temperature and only the newer limit. Some other servers refuse `store`."""
        if "temperature" in complaint:
            self._options.pop("temperature", None)
            self._reasons = True
        if re.search(r"\bstore\b", complaint) and not self._is_openai:
            self._options.pop("store", None)
        if NEWER_LIMIT in complaint:
            self._limit_name = NEWER_LIMIT


def spent_on_reasoning(limit: int) -> str:
    return (
        f"spent all {limit:,} tokens on reasoning; lower THROUGHLINE_LLM_REASONING_EFFORT, "
        "or raise THROUGHLINE_LLM_REASONING_TOKENS"
    )


def _shows_reasoning(message: object) -> bool:
    """Servers other than OpenAI's send the reasoning itself, under one of two names."""
    return any(getattr(message, name, None) for name in ("reasoning", "reasoning_content"))
