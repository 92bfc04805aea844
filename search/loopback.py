"""Which addresses are this machine's own. A request to one never goes through a proxy."""

import ipaddress
from urllib.parse import urlsplit


def is_loopback(host: str) -> bool:
    """By its spelling alone. Asking DNS would let whoever controls a name point it here."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def is_loopback_url(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname or "")
    except ValueError:
        return False
