"""HTTP for game servers and a WebSocket for players. docs/server.md is the reference."""

from importlib.util import find_spec

from battlesim.errors import missing_extra

if not all(map(find_spec, ("starlette", "uvicorn", "websockets"))):
    raise missing_extra("The server", "server")

from battlesim.server.app import BattleServer

__all__ = ["BattleServer"]
