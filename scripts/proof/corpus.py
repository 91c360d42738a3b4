"""Takes cases of the corpus from their seed and steps to a proof, and prints a table.

corpus.py --packages [CASE...]
corpus.py DESKCAP FOLDER [CASE...]
"""

import json
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from demonstrate import Builder, Json, Refused, demonstrate

HERE = Path(__file__).resolve().parent
CORPUS = HERE.parents[1] / "fixtures/corpus"
# Where a computer lays the window out otherwise than the corpus's desktop did, the steps are aimed anew.
OWN_STEPS = HERE / "steps"
# The seeds leave out these profiles, and the steps do not expect the greetings of a first run.
PROFILES = {
    "libreoffice": ".config/libreoffice/4/user/registrymodifications.xcu",
    "audacity": ".config/audacity/audacity.cfg",
}
IN_THE_ENTRY = {"--calc", "--writer", "--impress"}
COLUMNS = ["Case", "Application", "Wrong attempts caught", "Wrong states caught", "Right states passed"]
COLUMNS += ["Corpus states judged right", "Replays on another screen", "Seconds to prove", "Verdict"]
# The window manager centres windows, and maximised ones grow, so on this screen nearly everything lies elsewhere.
OTHER_SCREEN = {"width": 1600, "height": 1000}


def read_case(name: str) -> Json:
    return dict(json.loads((CORPUS / name / "case.json").read_text()))


def applications(name: str) -> list[Json]:
    case = read_case(name)
    return [case, *case.get("also", [])]


def launch(application: Json) -> Json:
    arguments = [word for word in application["command"][1:] if word not in IN_THE_ENTRY]
    return {"desktop_entry": application["desktop_entry"], "arguments": arguments}


def steps_of(name: str) -> str:
    steps = next(filter(Path.exists, [OWN_STEPS / f"{name}.txt", CORPUS / name / "steps.txt"])).read_text()
    last = [line for line in steps.splitlines() if not line.startswith("sleep")][-1]
    # Some cases were made with LibreOffice's question about the format switched off.
    if last.endswith("ctrl+s") and read_case(name)["command"][-1].endswith((".xlsx", ".docx", ".pptx")):
        steps += "key Return\nsleep 2\n"
    return steps.replace("/home/ada", "/home/user")


def seed_files(name: str) -> list[Json]:
    """The seed, with its text files moved from the corpus's home to a computer's."""
    seed, files = CORPUS / name / "seed", []
    for file in sorted(filter(Path.is_file, seed.rglob("*"))):
        content, path = file.read_bytes(), str(file.relative_to(seed))
        if b"/home/ada" in content and b"\0" not in content:
            files.append({"path": path, "text": content.decode().replace("/home/ada", "/home/user")})
        else:
            files.append({"path": path, "from": str(file)})
    programs = {own["command"][0] for own in applications(name)} & set(PROFILES)
    return files + [{"path": PROFILES[own], "from": str(HERE / Path(PROFILES[own]).name)} for own in programs]


def judged_right(deskcap: str, name: str, task: Path) -> dict[str, bool]:
    """For each saved attempt of the case, whether the task gives it the corpus's verdict."""
    moved = task.with_name("task-in-the-corpus-home.json")
    moved.write_text(task.read_text().replace("/home/user", "/home/ada"))

    def verdict(state: str) -> str | None:
        command: list[str | Path] = [deskcap, "check", moved, "--home", CORPUS / name / state]
        return {0: "pass", 1: "fail"}.get(subprocess.run(command, capture_output=True, check=False).returncode)

    return {state: verdict(state) == label["verdict"] for state, label in read_case(name)["states"].items()}


def replays_elsewhere(deskcap: str, bundle: Path) -> str:
    with closing(Builder(deskcap)) as builder:
        started = builder.call("start_build_computer", source={"kind": "bundle", "path": str(bundle)}, **OTHER_SCREEN)
        builder.computer = {"computer_id": started["computer_id"]}
        try:
            builder.act("replay")
        except Refused as refusal:
            return f"no: {refusal}"
        return "yes" if builder.call("check_build_task")["result"] == "passed" else "no: the task fails"


def prove(deskcap: str, name: str, output: Path) -> list[str]:
    """The case's cells from the third on, and its verdict."""
    case, *others = applications(name)
    request = {**launch(case), "window_class": case["window_class"], "files": seed_files(name)}
    if others:
        request["also"] = [{**launch(own), "open": True} for own in others]
    task = {"name": name, "prompt": case["prompt"].replace("/home/ada", "/home/user")}
    demonstrate(deskcap, request, steps_of(name), task, output, first_quiet_ms=3000)
    # The steps click blindly. Where they miss, the proof would be of some other edit than the prompt asks for.
    judged = judged_right(deskcap, name, output / "capture/task.json")
    if not judged["end"]:
        raise Refused("the task that the steps gave here fails the corpus's own end state")
    proving = subprocess.run([deskcap, "prove", output / "bundle"], stdout=subprocess.PIPE, check=False)
    answer = json.loads(proving.stdout)
    if "error" in answer:
        raise Refused(f"prove: {answer['error']['message']}")
    proof = answer["tasks"][0]
    counts = proof["counts"]
    return [
        f"{counts['wrong_caught']} of {counts['wrong_attempts']}",
        # The benchmark's peer is a release that has no states.
        f"{counts.get('wrong_states_caught')} of {counts.get('wrong_states')}",
        f"{counts.get('right_states_passed')} of {counts.get('right_states')}",
        f"{sum(judged.values())} of {len(judged)}",
        replays_elsewhere(deskcap, output / "bundle"),
        f"{proof['seconds']:.0f}",
        " ".join([proof["verdict"], *proof["reasons"][:1]]),
    ]


def row(cells: list[str]) -> None:
    print("| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in cells) + " |", flush=True)


def cases(named: list[str]) -> list[str]:
    known = sorted(file.parent.name for file in CORPUS.glob("*/case.json"))
    if unknown := [name for name in named if name not in known]:
        sys.exit(f"error: there is no case {unknown[0]}. Name folders of fixtures/corpus.")
    return named or known


def main(arguments: list[str]) -> int:
    if arguments[0] == "--packages":
        print(*sorted({own["package"] for name in cases(arguments[1:]) for own in applications(name)}), sep="\n")
        return 0
    deskcap, folder, *named = arguments
    row(COLUMNS)
    row(["---"] * len(COLUMNS))
    unproven = 0
    for name in cases(named):
        output = Path(folder) / name
        shutil.rmtree(output, ignore_errors=True)
        try:
            cells = prove(deskcap, name, output)
        except Refused as refusal:
            cells = [""] * 6 + [f"no proof: {refusal}"]
        row([name, read_case(name)["app"], *cells])
        unproven += cells[-1] != "proven"
    return 1 if unproven else 0


sys.exit(main(sys.argv[1:]))
