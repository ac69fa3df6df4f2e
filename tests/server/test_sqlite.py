"""The order in which writes reach the disk."""

import asyncio

from battlesim.server.storage.sqlite_file import SqliteFile


def test_a_small_write_waits_for_one_large_write_at_most(tmp_path):
    async def stored():
        database = SqliteFile(tmp_path / "test.db", [lambda file: file.execute("CREATE TABLE rows (name, data)")])
        rows = [("large", bytes(2**20))] * 3 + [("small", b"")]
        await asyncio.gather(*(database.write(("INSERT INTO rows VALUES (?, ?)", row)) for row in rows))
        names = await database.read("SELECT name FROM rows ORDER BY rowid")
        await database.close()
        return [name for (name,) in names]

    assert asyncio.run(stored()) == ["large", "small", "large", "large"]
