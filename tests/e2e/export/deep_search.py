"""Prints each place that holds a needle, inside gzip and zip too: deep_search.py FOLDER NEEDLE..."""

import gzip
import io
import sys
import zipfile
from pathlib import Path
from urllib.parse import quote

folder, *needles = sys.argv[1:]
spellings = {text for needle in needles for text in (needle, quote(needle, safe=""), needle.replace("/", "\\/"))}
patterns = [text.encode(encoding) for text in spellings for encoding in ("utf-8", "utf-16-le", "utf-16-be")]


def search(place, content):
    if any(pattern in content or pattern in place.encode() for pattern in patterns):
        print(place)
    if content.startswith(b"\x1f\x8b"):
        search(f"{place}!", gzip.decompress(content))
    elif content.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        for name in archive.namelist():
            search(f"{place}!{name}", archive.read(name))


for file in sorted(Path(folder).rglob("*")):
    if file.is_file():
        search(str(file.relative_to(folder)), file.read_bytes())
