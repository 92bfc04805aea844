"""SimHash: a fingerprint that shows whether two texts are alike, and from which neither can be read back."""

import hashlib
import re

BITS = 256
COMPARED_LENGTH = 2000  # Code points, from the start of a text.


def simhash(text: str) -> str:
    """Each bit is the majority vote of that bit in the hashes of the text's distinct words."""
    words = set(re.findall(r"\w+", text[:COMPARED_LENGTH].casefold()))
    hashes = [f"{int.from_bytes(hashlib.sha256(word.encode()).digest()):0{BITS}b}" for word in words]
    bits = "".join("01"[2 * column.count("1") > len(hashes)] for column in zip(*hashes, strict=True))
    return f"{int(bits or '0', 2):x}"


def distance(first: str, second: str) -> float:
    """The share of bits that differ: 0 for the same words, about 0.27 if half are shared, and 0.5 if none are."""
    return (int(first, 16) ^ int(second, 16)).bit_count() / BITS
