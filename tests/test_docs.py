"""The documented examples run as written, on simulated recordings with the file names they use."""

import io
import json
import re
import shlex
import shutil
import tarfile
from contextlib import redirect_stdout
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import pytest

import kinelex as kx
from kinelex.formats import write
from kinelex.report.page import is_report

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These wait for a device or for Ctrl+C. The tests of `live` and `studio` run them with mocks.
BLOCKING_PATTERN = re.compile(r'kinelex studio|spot \S+ (camera|osc|-)|"camera"|frames_of\(0\)')
TRACKER_PATTERN = re.compile(r"--track|\.mp4")
OUTPUT_PATTERNS = frozendict(
    {
        "analyze": r"\d% right .*Gestures, best first.*The worst conflicts",
        "barometers": r"With \d+ of \d+ gestures\nbarometer .*█",
        "clear-history": r"Cleared the history of \S+, and erased \d+ take",
        "evaluate": r"\nmethod +right +likely\n\S+ +[\d.]+%",
        "export": r"Wrote [1-9]\d* takes to ",
        "import": r"Added [1-9]\d* takes to ",
        "inspect": r"\ntakes +[1-9].*Takes by gesture and person",
        "ranges": r"\d% holds for roll ",
        "recognize": r"^take +person +given as +recognised as .*\n\S",
        "select": r"The best \d+\n.*\d% right ",
        "spot": r'"type": "gesture"',
        "study": r"\nmethod +random +paper's top k +chosen\n\S+ +[\d.]+%",
        "train": r"Wrote \S+, with \d+ gestures",
    }
)


def extract_examples(page):
    """Yield `(language, code)` for each Python block and each `kinelex` command line."""
    for language, block in re.findall(r"```(python|sh)\n(.*?)```", page.read_text(), re.DOTALL):
        lines = [line for line in block.splitlines() if line.startswith("kinelex ")]
        yield from ((language, code) for code in ([block] if language == "python" else lines))


@pytest.fixture(scope="module")
def recording_directory(motions, tmp_path_factory):
    directory = tmp_path_factory.mktemp("recordings")
    takes = [take for index, take in enumerate(motions[:108]) if index % 3 < 2]
    write([take for take in takes if take.label != "right push forward"], directory / "motions.csv")
    claps = [take.replace(label="clap") for take in takes if take.label == "right push forward"]
    write(claps, directory / "clap.csv")
    (directory / "recordings").mkdir()
    shutil.copy(directory / "motions.csv", directory / "recordings")
    table_text = (directory / "motions.csv").read_text("utf-8-sig")
    (directory / "recordings.csv").write_text(table_text.replace("gesture", "move", 1))
    streams = {"session": motions[108::6], "repeated": motions[108:111], "idle": motions[-9:-6]}
    for name, stream_takes in streams.items():
        segments = [
            np.pad(take.frames, ((25, 25), (0, 0), (0, 0)), "edge") for take in stream_takes
        ]
        stream = stream_takes[0].replace(np.concatenate(segments), fps=30, label=None)
        write([stream], directory / f"{name}.csv")
        if name == "session":
            ends = accumulate(map(len, segments))
            events = [
                (take.label, end - 25 - len(take.frames), end - 25)
                for take, end in zip(stream_takes, ends, strict=True)
            ]
            write([stream.replace(events=events)], directory / "labelled.csv")
    return directory


def check_examples(page, command, namespace, *, needs_tracker):
    for language, code in extract_examples(page):
        if BLOCKING_PATTERN.search(code) or bool(TRACKER_PATTERN.search(code)) != needs_tracker:
            continue
        if language == "python":
            check_python_example(code, namespace)
        else:
            check_command_example(code, command)


def check_python_example(code, namespace):
    with redirect_stdout(io.StringIO()) as stdout:
        exec(code, namespace)
    output = stdout.getvalue()
    assert len(output.splitlines()) >= code.count("print("), f"{code}\nprinted: {output}"
    assert " object at 0x" not in output, code


def check_command_example(line, command):
    name, *arguments = shlex.split(line.partition(" > ")[0], comments=True)[1:]
    result = command(name, *arguments)
    assert result.status == 0, f"{line}: {result.err}"
    if name == "spot" and TRACKER_PATTERN.search(line):
        # The video shows a kana, and the model is trained on digits.
        assert result.out == ""
        assert "No gesture in 75 frames" in result.err
    else:
        assert re.search(OUTPUT_PATTERNS[name], result.out, re.DOTALL), f"{line}: {result}"
    if name == "spot":
        assert all(json.loads(event)["version"] == 1 for event in result.out.splitlines())
    if name == "export":
        assert kx.read(arguments[1])
    for option, value in pairwise(arguments):
        if option == "-o":
            assert len(kx.Recognizer.load(value).classes_) >= 2
        elif option == "--streams":
            assert re.search(r"Spotting in streams\nF1 (?!0\.00)[\d.]+", result.out), result.out
        elif option == "--report":
            assert is_report(Path(value))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(extract_examples(page))], ids=lambda page: page.name
)
def test_examples_produce_expected_output(
    page, recording_directory, command, tmp_path, monkeypatch
):
    monkeypatch.chdir(shutil.copytree(recording_directory, tmp_path / "work"))
    for model_name in set(re.findall(r"\w+\.kxm", page.read_text())):
        gestures = "left push up,left wave,left swipe"
        result = command("train", "motions.csv", "--only", gestures, "-o", model_name)
        assert result.status == 0, result.err
    [recording] = kx.read("repeated.csv")
    sensor = zip(recording.frames, recording.times, strict=True)
    check_examples(page, command, {"recording": recording, "sensor": sensor}, needs_tracker=False)


def test_tracker_examples_produce_expected_output(
    shared, tracker_models, command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with tarfile.open(shared / "data/shapes/massey_asl.tar") as archive:
        for member in archive:
            if match := re.search(r"([1-9])/hand([123])_._dif_seg_1", member.name):
                photo_path = Path("photos", match[1], match[2], "1.jpeg")
                photo_path.parent.mkdir(parents=True)
                photo_path.write_bytes(archive.extractfile(member).read())
    for name in ("clip.mp4", "wave.mp4"):
        shutil.copy(shared / "data/videos/jfs/a.mp4", name)
    shutil.copy(photo_path, "fist.jpg")
    for page in PAGES:
        check_examples(page, command, {}, needs_tracker=True)
    assert Path("shapes.kxm").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target_path = page.parent / target if target else page
        assert target_path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", target_path.read_text(), re.MULTILINE)
            slugs = [heading.lower().replace(" ", "-") for heading in headings]
            assert anchor in [re.sub(r"[^\w-]", "", slug) for slug in slugs]
