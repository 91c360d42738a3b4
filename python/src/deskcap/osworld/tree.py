"""The accessibility tree as the XML that OSWorld's agents parse."""

import re
from xml.etree import ElementTree

from ..answers import Json

_STATE = "{https://accessibility.ubuntu.example.org/ns/state}"
_COMPONENT = "{https://accessibility.ubuntu.example.org/ns/component}"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_xml(tree: Json) -> str:
    root = ElementTree.Element("desktop-frame", name="main")
    ancestors = [(-1, root)]
    for node in tree["nodes"]:
        while ancestors[-1][0] >= node["depth"]:
            ancestors.pop()
        ancestors.append((node["depth"], _element(ancestors[-1][1], node)))
    return _NOT_IN_XML.sub("", ElementTree.tostring(root, encoding="unicode"))


def _element(parent: ElementTree.Element, node: Json) -> ElementTree.Element:
    tag = "-".join(re.findall("[a-z]+", node["role"].lower())) or "unknown"
    element = ElementTree.SubElement(parent, tag, name=node["name"])
    element.text = node.get("text")
    # The tree lists only what is showing, so its nodes do not say so.
    for state in ["showing", "visible", *node["states"]]:
        element.set(_STATE + state, "true")
    if bounds := node.get("bounds"):
        element.set(_COMPONENT + "screencoord", "({x}, {y})".format_map(bounds))
        element.set(_COMPONENT + "size", "({width}, {height})".format_map(bounds))
    return element
