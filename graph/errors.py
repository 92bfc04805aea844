"""The one family of exceptions. Each has a stable code, which clients see as `extensions.code`."""


class ThroughlineError(Exception):
    """A failure whose message is fit to show to the caller."""

    code = "FAILED"


class InvalidInput(ThroughlineError):
    code = "INVALID_INPUT"


class NotFound(ThroughlineError):
    code = "NOT_FOUND"


class LimitExceeded(ThroughlineError):
    code = "LIMIT_EXCEEDED"


class Forbidden(ThroughlineError):
    code = "FORBIDDEN"


class Unavailable(ThroughlineError):
    """An engine or a provider did not answer. Trying again later may work."""

    code = "UNAVAILABLE"


class IncompatibleFormat(ThroughlineError):
    """The stored data was written by a newer release."""

    code = "INCOMPATIBLE_FORMAT"
