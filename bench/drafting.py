"""`deskcap draft` on large demonstrations, beside `deskcap diff` on the same two states. DESKCAP names the binary."""

import argparse
import csv
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from _measure import DESKCAP, Command, peak_mebibytes, report, side_by_side

TARGETS = {"CPU": 4, "memory": 2, "task": 2}
HOMES = ["seed", "end", "wrong"]
FIRST_NAMES = ["Ada", "Bruno", "Chloé", "Dev", "Elif", "Femi", "Greta", "Hugo", "Ines", "Jun", "Kofi", "Lena"]
LAST_NAMES = ["Abara", "Berg", "Costa", "Dunn", "Eze", "Fischer", "Gupta", "Haas", "Ito", "Jones", "Khan", "López"]
PRODUCTS = ["Anchor", "Buoy", "Compass", "Fender", "Lantern", "Oar", "Pump", "Rope, 10 m", "Sail tape", "Winch"]
KINDS = ["invoice", "letter", "minutes", "receipt", "report"]
ORDER, DATE, CUSTOMER, PRODUCT, QUANTITY, PRICE = range(6)
HEADER = ["Order", "Date", "Customer", "Product", "Quantity", "Price"]


@dataclass
class Total:
    """Quantity times price: a formula where the format has them."""

    value: float

    def __str__(self) -> str:
        return str(self.value)


Cell = str | int | float | date | Total
Table = list[list[Cell]]


def orders(count: int) -> Table:
    chance = random.Random(1)
    table: Table = [[*HEADER]]
    for number in range(count):
        day = date(2023, 1, 1) + timedelta(number * 730 // count)
        customer = f"{chance.choice(FIRST_NAMES)} {chance.choice('ABCDEFGHJKLM')}. {chance.choice(LAST_NAMES)}"
        quantity, price = chance.randrange(1, 50), chance.randrange(100, 50_000) / 100
        table.append([f"SO-{100_001 + number}", day, customer, chance.choice(PRODUCTS), quantity, price])
    return table


# Each edit changes the table in place, and returns what was asked for.
def cell(table: Table) -> str:
    row = table[len(table) // 2]
    row[QUANTITY] = 75
    return f"set the Quantity of order {row[ORDER]} to 75"


def column(table: Table) -> str:
    table[0].append("Total")
    for row in table[1:]:
        row.append(Total(round(float(str(row[QUANTITY])) * float(str(row[PRICE])), 2)))
    return "add a column Total, which is Quantity times Price"


def delete(table: Table) -> str:
    return f"delete the row of order {table.pop(len(table) // 2)[ORDER]}"


def sort(table: Table) -> str:
    table[1:] = sorted(table[1:], key=lambda row: float(str(row[PRICE])))
    return "sort the rows by Price, lowest first"


def write_csv(path: Path, table: Table) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(table)


def write_xlsx(path: Path, table: Table) -> None:
    """As Calc saves it: strings are shared and numbered afresh, dates are styled numbers, formulas keep a result."""
    strings: dict[str, int] = {}

    def cell_xml(letter: str, line: int, value: Cell) -> str:
        start = f'<c r="{letter}{line}"'
        if isinstance(value, str):
            return f'{start} s="0" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        if isinstance(value, date):
            return f'{start} s="1" t="n"><v>{(value - date(1899, 12, 30)).days}</v></c>'
        formula = f'<f aca="false">E{line}*F{line}</f>' if isinstance(value, Total) else ""
        return f'{start} s="0" t="n">{formula}<v>{str(value).removesuffix(".0")}</v></c>'

    def row_xml(line: int, row: list[Cell]) -> str:
        cells = "".join(cell_xml(chr(ord("A") + index), line, value) for index, value in enumerate(row))
        looks = 'customFormat="false" ht="12.8" hidden="false" customHeight="false" outlineLevel="0" collapsed="false"'
        return f'<row r="{line}" {looks}>{cells}</row>'

    site = "http://schemas.openxmlformats.org"
    main, links = f'xmlns="{site}/spreadsheetml/2006/main"', f"{site}/officeDocument/2006/relationships"

    def relationships(targets: dict[str, str]) -> str:
        each = (f'<Relationship Id="{kind}" Type="{links}/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f'<Relationships xmlns="{site}/package/2006/relationships">{"".join(each)}</Relationships>'

    rows = "".join(row_xml(line, row) for line, row in enumerate(table, 1))
    shared = "".join(f'<si><t xml:space="preserve">{text}</t></si>' for text in strings)
    inner = {"worksheet": "worksheets/sheet1.xml", "styles": "styles.xml", "sharedStrings": "sharedStrings.xml"}
    media = "application/vnd.openxmlformats"
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{media}-officedocument.spreadsheetml.{kind}+xml"/>'
        for kind, name in {"sheet.main": "workbook.xml", **inner}.items()
    )
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{site}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{media}-package.relationships+xml"/>{types}</Types>',
        "_rels/.rels": relationships({"officeDocument": "xl/workbook.xml"}),
        "xl/_rels/workbook.xml.rels": relationships(inner),
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{links}">'
        '<sheets><sheet name="Orders" sheetId="1" state="visible" r:id="worksheet"/></sheets></workbook>',
        "xl/styles.xml": f'<styleSheet {main}><numFmts><numFmt numFmtId="165" formatCode="yyyy\\-mm\\-dd"/></numFmts>'
        '<fonts><font><sz val="10"/><name val="Arial"/></font></fonts>'
        '<fills><fill><patternFill patternType="none"/></fill></fills><borders><border/></borders><cellXfs>'
        + "".join(f'<xf numFmtId="{number}" fontId="0" fillId="0" borderId="0"/>' for number in (0, 165))
        + "</cellXfs></styleSheet>",
        "xl/worksheets/sheet1.xml": f"<worksheet {main}>"
        f'<dimension ref="A1:{chr(ord("A") + len(table[0]) - 1)}{len(table)}"/>'
        f"<sheetData>{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f'<sst {main} uniqueCount="{len(strings)}">{shared}</sst>',
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{text}')


WRITERS = {"csv": write_csv, "xlsx": write_xlsx}


def place(folder: Path, home: str, name: str) -> Path:
    path = folder / home / "Documents" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def edited_table(suffix: str, count: int, edit: Callable[[Table], str], folder: Path) -> str:
    name, write, table = f"orders.{suffix}", WRITERS[suffix], orders(count)
    write(place(folder, "seed", name), table)
    request = edit(table)
    write(place(folder, "end", name), table)
    # Far from both ends and from the edit, where a task that holds only a sample of the rows would miss it.
    table[count * 5 // 7][QUANTITY] = 99
    write(place(folder, "wrong", name), table)
    return f"In Documents/{name}, {request}."


def moved_files(count: int, folder: Path) -> str:
    chance = random.Random(1)
    for number in range(count):
        kind = KINDS[number % len(KINDS)]
        name = f"{kind}-{number:04}.txt"
        lines = (f"{chance.choice(LAST_NAMES)}: {chance.randrange(1, 50)} {chance.choice(PRODUCTS)}" for _ in range(20))
        content = "\n".join([f"{kind} {number}", *lines, ""]).encode()
        places = [("seed", "Inbox"), ("end", kind), ("wrong", kind)]
        if number == count * 5 // 7:
            places.append(("wrong", "Inbox"))
        for home, parent in places:
            place(folder, home, f"{parent}/{name}").write_bytes(content)
    (folder / "end" / "Documents" / "Inbox").mkdir()
    return f"Move each file in Documents/Inbox into the folder of Documents for its kind: {', '.join(KINDS)}."


@dataclass
class Case:
    name: str
    app: str
    rounds: int
    make: Callable[[Path], str]  # Writes the homes into a folder, and returns the prompt.


def cases() -> Iterator[Case]:
    # No name is a part of another, so that each can be picked alone.
    for size, rows, files, rounds in [("small", 1_000, 50, 7), ("large", 100_000, 5_000, 3)]:
        for suffix in WRITERS:
            for edit in [cell, column, delete, sort]:
                make = partial(edited_table, suffix, rows, edit)
                yield Case(f"{suffix}-{edit.__name__}-{rows}-{size}", "libreoffice-calc", rounds, make)
        yield Case(f"files-move-{files}-{size}", "thunar", rounds, partial(moved_files, files))


def wrong_verdicts(task: Path, folder: Path) -> Iterator[str]:
    for home in HOMES:
        command: Command = [DESKCAP, "check", task, "--home", folder / home]
        status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
        # Only 1 is a failed attempt: any other status is an error of the grader's.
        if status != (0 if home == "end" else 1):
            yield f"INVALID: check exits {status} on {home}"


def table_row(name: str, *figures: str) -> str:
    return f"{name:<25}" + "".join(f"{figure:>26}" for figure in figures)


def compare(case: Case, folder: Path) -> bool:
    # A kept folder may hold an earlier run's files.
    for home in HOMES:
        shutil.rmtree(folder / home, ignore_errors=True)
    prompt, seed, end, task = case.make(folder), folder / "seed", folder / "end", folder / "task.json"
    states: Command = ["--seed", seed, "--end", end]
    draft: Command = [DESKCAP, "draft", *states, "--app", case.app, "--prompt", prompt, "--task-out", task]
    diff: Command = [DESKCAP, "diff", seed, end]
    (folder / "commands").write_text("".join(shlex.join(map(str, command)) + "\n" for command in (draft, diff)))
    try:
        ours, theirs = side_by_side(draft, diff, rounds=case.rounds)
        memory = peak_mebibytes(draft), peak_mebibytes(diff)
    except subprocess.CalledProcessError as error:
        return report(f"{table_row(case.name)}INVALID: exit status {error.returncode}", False)
    document = sum(path.stat().st_size for path in seed.rglob("*") if path.is_file())
    pairs = {
        "CPU": (1000 * ours.seconds, 1000 * theirs.seconds),
        "memory": memory,
        "task": (task.stat().st_size / 1024, document / 1024),
    }
    missed = [what for what, (cost, base) in pairs.items() if cost > TARGETS[what] * base]
    figures = [
        f"{cost:.1f}/{base:.1f} = {cost / base:5.2f}{'!' if what in missed else ' '}"
        for what, (cost, base) in pairs.items()
    ]
    invalid = list(wrong_verdicts(task, folder))
    return report("  ".join([table_row(case.name, *figures), *invalid]).rstrip(), not missed and not invalid)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="run the cases whose name holds one of these")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave each case's homes, task and commands here")
    arguments = parser.parse_args()
    chosen = [case for case in cases() if any(part in case.name for part in arguments.parts or [""])]
    if not chosen:
        parser.error(f"no such case among: {', '.join(case.name for case in cases())}")
    indent = " " * len("  MISSED ")
    print(indent + table_row("case", "CPU ms, draft/diff ", "peak MiB, draft/diff ", "KiB, task/document "))
    print(indent + table_row("target (! marks a miss)", *(f"{most:.2f} " for most in TARGETS.values())), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        held = [compare(case, (arguments.keep or Path(scratch)).resolve() / case.name) for case in chosen]
    return all(held)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
