"""A 50 MB XML document: `deskcap view` must be 3 times as fast as `ElementTree.parse`, in less memory."""

import json
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from _measure import DESKCAP, report, side_by_side

SIZE = 50_000_000
WORDS = ["harbour", "tide", "rope", "lantern", "café", "north", "pier", "ledger", "salt", "gull", "anchor", "mist"]
# It leaves without freeing the tree, as deskcap does.
ELEMENT_TREE = "import os, sys, xml.etree.ElementTree as E; tree = E.parse(sys.argv[1]); os._exit(0)"


def row(number: int, chance: random.Random) -> str:
    """As a spreadsheet saves it: long names, and attributes that often repeat."""
    price = chance.randrange(10**6) / 100
    return (
        '<table:table-row table:style-name="ro1">'
        f'<table:table-cell office:value-type="string"><text:p>{chance.choice(WORDS)} {number}</text:p>'
        f'</table:table-cell><table:table-cell office:value-type="float" office:value="{price}">'
        f"<text:p>{price}</text:p></table:table-cell></table:table-row>"
    )


def record(number: int, chance: random.Random) -> str:
    """As a catalogue saves it: indented, with short names, distinct attributes, prose and references."""
    return (
        f'  <item id="i{number}" weight="{chance.random():.4f}">\n'
        f"    <title>{' &amp; '.join(chance.choices(WORDS, k=2))}</title>\n"
        f"    <count>{chance.randrange(1000)}</count>\n"
        f"    <note>{' '.join(chance.choices(WORDS, k=8))}</note>\n  </item>\n"
    )


def compare(name: str, piece: Callable[[int, random.Random], str], path: Path) -> bool:
    chance, number = random.Random(1), 0
    with path.open("wb") as file:
        file.write(b'<all xmlns:table="urn:table" xmlns:office="urn:office" xmlns:text="urn:text">')
        while file.tell() < SIZE:
            file.write(piece(number, chance).encode())
            number += 1
        file.write(b"</all>")
    ours, theirs = side_by_side([DESKCAP, "view", path], [sys.executable, "-c", ELEMENT_TREE, path])
    assert json.loads(ours.output)["format"] == "xml"
    ratio = theirs.seconds / ours.seconds
    line = f"{name}: deskcap {ours}; ElementTree {theirs}; {ratio:.1f} times as fast"
    return report(line, ratio >= 3 and ours.mebibytes < theirs.mebibytes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        document = Path(folder, "document.xml")
        held = [compare("spreadsheet", row, document), compare("catalogue", record, document)]
    sys.exit(not all(held))
