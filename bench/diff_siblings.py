"""`deskcap diff` on 200,000 XML siblings must cost at most 12 times what it does on 20,000."""

import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from _measure import DESKCAP, Command, report, side_by_side


def item(number: int, text: str = "old") -> str:
    return f'<item id="i{number}"><count>{number % 97}</count><note>{text} {number}</note></item>'


def one_inserted(count: int) -> Iterator[str]:
    return (item(number) + (item(count) if number == count // 2 else "") for number in range(count))


def scattered(count: int) -> Iterator[str]:
    """Of each hundred, one is removed, one changed and one added."""
    for number in range(count):
        if number % 100 != 10:
            yield item(number, "new" if number % 100 == 40 else "old")
        if number % 100 == 70:
            yield item(count + number, "added")


def all_changed(count: int) -> Iterator[str]:
    return (item(number, "new") for number in range(count))


def shuffled(count: int) -> Iterator[str]:
    return map(item, random.Random(1).sample(range(count), count))


def write(path: Path, items: Iterable[str]) -> Path:
    with path.open("w") as file:
        file.write("<all>")
        file.writelines(items)
        file.write("</all>")
    return path


def compare(edit: Callable[[int], Iterator[str]], folder: Path) -> bool:
    def command(count: int) -> Command:
        before = write(folder / f"before-{count}.xml", map(item, range(count)))
        return [DESKCAP, "diff", before, write(folder / f"after-{count}.xml", edit(count))]

    few, many = side_by_side(command(20_000), command(200_000))
    assert json.loads(many.output)["files"][0]["kind"] == "values"
    ratio = many.seconds / few.seconds
    line = f"{edit.__name__}: 20,000 {few.seconds:.3f} s; 200,000 {many.seconds:.3f} s; {ratio:.1f} times the cost"
    return report(line, ratio <= 12)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        held = [compare(edit, Path(temporary)) for edit in [one_inserted, scattered, all_changed, shuffled]]
    sys.exit(not all(held))
