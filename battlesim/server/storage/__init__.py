"""Where battles are kept. The rest of the server knows only `protocol`, and no SQL."""

from battlesim.inputs.files import FilePath
from battlesim.server.storage.protocol import Storage
from battlesim.server.storage.sqlite import SqliteStorage


def open_storage(db: FilePath) -> Storage:
    return SqliteStorage(db)
