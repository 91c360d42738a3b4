"""Prints what Python's own libraries find in a zip or XML file, in the shape of deskcap's views."""

import hashlib
import json
import sys
import zipfile
from pathlib import Path
from typing import Any
from xml.parsers import expat


def xml_root(content: bytes) -> Any:
    stack: list[dict[str, Any]] = [{"children": []}]
    preserves = [False]
    pending: list[str] = []

    def flush(*_: object) -> None:
        if pending:
            stack[-1]["children"].append("".join(pending))
            pending.clear()

    def start(name: str, attributes: dict[str, str]) -> None:
        flush()
        space = attributes.get("xml:space")
        preserves.append(preserves[-1] if space is None else space == "preserve")
        stack.append({"name": name, "attributes": attributes, "children": []})

    def end(_: str) -> None:
        flush()
        element = stack.pop()
        elements = [child for child in element["children"] if isinstance(child, dict)]
        has_text = any(isinstance(child, str) and child.strip(" \t\r\n") for child in element["children"])
        if not preserves.pop() and elements and not has_text:
            element["children"] = elements
        stack[-1]["children"].append(element)

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, pending.append
    parser.CommentHandler = parser.ProcessingInstructionHandler = flush
    parser.StartCdataSectionHandler = parser.EndCdataSectionHandler = flush
    try:
        parser.Parse(content, True)
    except expat.ExpatError:
        return None
    return stack[0]["children"][0]


def zip_entries(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        files = [(entry.filename, archive.read(entry)) for entry in archive.infolist() if not entry.is_dir()]
    return [[name, len(data), hashlib.sha256(data).hexdigest(), xml_root(data)] for name, data in files]


if __name__ == "__main__":
    paths = [Path(argument) for argument in sys.argv[1:]]
    print(json.dumps([xml_root(path.read_bytes()) if path.suffix == ".xml" else zip_entries(path) for path in paths]))
