"""The two encodings, JSON and msgpack, which carry the same values."""

import base64
import json
from collections.abc import Iterable
from typing import Any, Final

import msgpack

from battlesim.inputs.problems import printable, shown
from battlesim.server.failures import Failure

JSON: Final = "application/json"
MSGPACK: Final = "application/msgpack"
_NAMES: Final = {JSON: JSON, MSGPACK: MSGPACK, "application/x-msgpack": MSGPACK, "application/vnd.msgpack": MSGPACK}


def encoding_in(header: str) -> str | None:
    """The first of the two that a Content-Type or Accept header names."""
    named = (_NAMES.get(item.partition(";")[0].strip().lower()) for item in header.split(","))
    return next(filter(None, named), None)


def encode(value: object, encoding: str) -> bytes:
    if encoding == JSON:
        return as_json(value).encode()
    packed: bytes = msgpack.packb(value)
    return packed


def as_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=lambda data: base64.b64encode(data).decode())


def decode_map(data: bytes | str, encoding: str) -> dict[str, Any]:
    try:
        if encoding == JSON:
            value = json.loads(data, object_pairs_hook=_mapping)
        else:
            # Lua has one type for text and bytes, so its replays come as str. A field of text refuses such bytes.
            value = msgpack.unpackb(data, object_pairs_hook=_mapping, unicode_errors="surrogateescape")
    except (ValueError, RecursionError) as error:
        detail = f": {error}" if isinstance(error, json.JSONDecodeError | UnicodeDecodeError) else ""
        raise Failure("bad_body", f"not valid {'JSON' if encoding == JSON else 'msgpack'}{detail}") from None
    if not isinstance(value, dict):
        raise Failure("bad_body", printable(f"expected a mapping, not {shown(value)}"))
    return value


def _mapping(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise Failure("bad_body", printable(f"the key {shown(key)} is given twice"))
        mapping[key] = value
    return mapping
