"""Lets a game server repeat the call that opens a battle, and get the same battle and the same tokens."""

import base64
import hmac
import re
from typing import Any

from battlesim.server.auth import hash_secret
from battlesim.server.failures import Failure
from battlesim.server.storage.queries import Storage
from battlesim.server.storage.records import OpeningCall

_KEY = re.compile(r"[ -~]{1,255}")


def checked_key(key: str) -> str:
    if not _KEY.fullmatch(key):
        raise Failure("bad_request", "Idempotency-Key: expected 1 to 255 ASCII characters, such as a UUID")
    return key


def tokens_of(call: OpeningCall, api_key: str) -> list[str]:
    """They can be made again, but only from the database and the API key together."""
    digests = (hmac.digest(api_key.encode(), f"{call.salt}.{role}".encode(), "sha256") for role in range(3))
    return [base64.urlsafe_b64encode(digest[:24]).decode() for digest in digests]


def opened(id: str, tokens: list[str], segment_ms: int, fingerprint: str) -> dict[str, Any]:
    battle = {"id": id, "tokens": tokens[:2], "spectator_token": tokens[2]}
    return battle | {"segment_ms": segment_ms, "fingerprint": fingerprint}


async def earlier_answer(storage: Storage, call: OpeningCall, api_key: str) -> dict[str, Any] | None:
    """The answer that was given to a call with this key, if there was one."""
    found = None if call.key is None else await storage.opened_with(call.key)
    if found is None or (stored := await storage.battle(found[0])) is None:
        return None
    id, earlier = found
    if earlier.body_hash != call.body_hash:
        raise Failure("key_reused", "Idempotency-Key: it opened a battle with another body. Use a new key for each.")
    tokens = tokens_of(earlier, api_key)
    hashes = [hash_secret(token) for token in tokens]
    if hashes[0] not in stored.token_hashes:  # the API key has changed, so both the old and the new tokens must work
        await storage.add_token_hashes(id, hashes)
    return opened(id, tokens, (await storage.setup(id)).schedule.segment_ms, stored.fingerprint)
