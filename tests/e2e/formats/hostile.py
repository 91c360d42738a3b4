"""Writes the odd or hostile file that the last part of the given path names."""

import gzip
import io
import sqlite3
import struct
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20


@dataclass
class Entry:
    name: str
    data: bytes
    size: int
    crc: int = 0
    method: int = zipfile.ZIP_STORED
    flags: int = 0


def stored(name: str, data: bytes) -> Entry:
    return Entry(name, data, len(data), zlib.crc32(data))


def zeros(name: str, mebibytes: int, declared: int) -> Entry:
    packer, crc = zlib.compressobj(wbits=-15), 0
    block = packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH)
    for _ in range(mebibytes):
        crc = zlib.crc32(bytes(MIB), crc)
    return Entry(name, block * mebibytes + packer.flush(), declared, crc, zipfile.ZIP_DEFLATED)


def raw_zip(*entries: Entry, listed: int = 1, zip64: bool = False) -> bytes:
    """Believes whatever an entry says. `listed` repeats the directory, and `zip64` adds that end record."""
    body, directory = b"", b""
    for entry in entries:
        name = entry.name.encode()
        facts = struct.pack("<5H3I", 20, entry.flags, entry.method, 0, 33, entry.crc, len(entry.data), entry.size)
        facts += struct.pack("<2H", len(name), 0)
        directory += b"PK\1\2\x14\0" + facts + struct.pack("<3H2I", 0, 0, 0, 0, len(body)) + name
        body += b"PK\3\4" + facts + name + entry.data
    directory, count, end = directory * listed, len(entries) * listed, b""
    if zip64:
        end = b"PK\6\6" + struct.pack("<Q2H2I4Q", 44, 45, 45, 0, 0, count, count, len(directory), len(body))
        end += b"PK\6\7" + struct.pack("<IQI", 0, len(body) + len(directory), 1)
    count = min(count, 0xFFFF)
    return body + directory + end + b"PK\5\6" + struct.pack("<4H2IH", 0, 0, count, count, len(directory), len(body), 0)


class Pipe(io.BytesIO):
    """With no seeking back, `zipfile` puts sizes after the data."""

    def seek(self, *_: object) -> int:
        raise OSError


def written_zip(out: io.BytesIO, zip64: bool) -> bytes:
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/", b"")
        for name in ["folder/café.xml", "日本.xml"]:
            with archive.open(name, "w", force_zip64=zip64) as entry:
                entry.write(b"<a>text</a>")
    return out.getvalue()


def tar(*members: tuple[str, bytes]) -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in members:
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return out.getvalue()


def database(script: str) -> bytes:
    connection = sqlite3.connect(":memory:")
    connection.executescript("CREATE TABLE sound (a); INSERT INTO sound VALUES (1);" + script)
    return connection.serialize()


def wrapped(times: int, wrap: Callable[[bytes], bytes]) -> bytes:
    return wrap(wrapped(times - 1, wrap)) if times else b"[1]"


GOOD = stored("good.json", b"[1]")
ENDLESS = "CREATE VIEW endless AS WITH RECURSIVE n(a) AS (SELECT 1 UNION ALL SELECT a + 1 FROM n) SELECT a FROM n;"
FILES: dict[str, Callable[[], bytes]] = {
    "duplicates.zip": lambda: raw_zip(GOOD, stored("good.json", b"[2]")),
    "streamed.zip": lambda: written_zip(Pipe(), zip64=False),
    "zip64.zip": lambda: written_zip(io.BytesIO(), zip64=True),
    "zip64-unmarked.zip": lambda: raw_zip(GOOD, zip64=True),
    "lying.zip": lambda: raw_zip(
        zeros("longer", 1, 10),
        zeros("shorter", 1, 2 * MIB),
        Entry("checksum", b"[1]", 3),
        Entry("encrypted", bytes(15), 3, flags=1),
        Entry("method", b"[1]", 3, method=zipfile.ZIP_LZMA),
        GOOD,
    ),
    "escaping.zip": lambda: raw_zip(stored("../escaped", b"[1]"), stored(f"{Path(sys.argv[1]).parent}/escaped", b"")),
    "escaping.tar": lambda: tar(("../escaped", b"[1]"), (f"{Path(sys.argv[1]).parent}/escaped", b"")),
    "nested.tgz": lambda: gzip.compress(tar(("n" * 150, raw_zip(stored("db.gz", gzip.compress(database(""))))))),
    "members.gz": lambda: gzip.compress(b"[1,") + gzip.compress(b"") + gzip.compress(b"2]") + bytes(9),
    "crowded.zip": lambda: raw_zip(GOOD, listed=600_000, zip64=True),
    "bomb.zip": lambda: raw_zip(zeros("honest", 600, 600 * MIB), zeros("lying", 600, 10), GOOD),
    "overlapping.zip": lambda: raw_zip(zeros("again", 300, 301 * MIB), listed=1000),
    "bomb.gz": lambda: gzip.compress(bytes(MIB)) * 4096,
    "string.json.gz": lambda: gzip.compress(b'["\\n') + gzip.compress(b"x" * MIB) * 500 + gzip.compress(b'"]'),
    "onion.gz": lambda: wrapped(20, gzip.compress),
    "onion.zip": lambda: wrapped(20, lambda inner: raw_zip(stored("inner", inner))),
    "views.db": lambda: database(
        ENDLESS + "CREATE VIRTUAL TABLE search USING fts5(a, content=endless); CREATE VIEW loop AS SELECT * FROM loop;"
    ),
    "computed.db": lambda: database("ALTER TABLE sound ADD COLUMN huge AS (zeroblob(900000000 + a));"),
    "disguised.db": lambda: database(
        ENDLESS + "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET type = 'table', rootpage = 2 WHERE rowid = 2;"
    ),
    "defaults.db": lambda: database(
        "INSERT INTO sound VALUES (1)" + ", (1)" * 400 + f"; ALTER TABLE sound ADD b DEFAULT '{'x' * 8 * MIB}';"
    ),
}

if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(FILES[Path(sys.argv[1]).name]())
