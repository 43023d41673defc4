"""Transfer from the simulated catalogue to real hands, and the speed of rendering.

The shape tables were checked against the first half of `data.by_person`. The second half is unseen.
"""

import time

import kinelex as kx
from benchmarks import data
from kinelex.analysis.paper_study import run_paper_study
from kinelex.simulate import catalogue

DIGIT_LABELS = set("0123456789")


def compute_transfer_accuracy(simulated_takes: list[kx.Take], real_takes: list[kx.Take]) -> float:
    """Return the accuracy on `real_takes` of a recognizer trained on `simulated_takes` only."""
    recognizer = kx.Recognizer().fit(simulated_takes)
    return recognizer.score(_filter_simulated_labels(real_takes, simulated_takes))


def count_shared_conflicts(simulated_takes: list[kx.Take], real_takes: list[kx.Take]) -> int:
    """Count the ten worst real conflicts that are among the twenty worst simulated ones."""
    real_pairs = _find_worst_pairs(_filter_simulated_labels(real_takes, simulated_takes), 10)
    return len(real_pairs & _find_worst_pairs(simulated_takes, 20))


def simulate_digits() -> list[kx.Take]:
    return [take for take in catalogue("asl") if take.label in DIGIT_LABELS]


def run() -> str:
    return "\n\n".join([_measure_transfer(), _format_paper_study(), _measure_rendering()])


def _measure_transfer() -> str:
    asl = catalogue("asl")
    asl_pictures = catalogue("asl", pictures=True)
    massey_name = "massey_asl_landmarks"
    metrics = [
        ("accuracy, 41 kana", compute_transfer_accuracy, catalogue("jfs"), "jfs_syuwada"),
        (
            "accuracy, 10 digits",
            compute_transfer_accuracy,
            simulate_digits(),
            "ankara_digits_landmarks",
        ),
        ("accuracy, 34 ASL shapes", compute_transfer_accuracy, asl, massey_name),
        (
            "accuracy, 34 ASL shapes as pictures",
            compute_transfer_accuracy,
            asl_pictures,
            "massey_asl",
        ),
        ("conflicts foreseen", count_shared_conflicts, asl, massey_name),
        ("conflicts foreseen, as pictures", count_shared_conflicts, asl_pictures, "massey_asl"),
    ]
    lines = ["| measure | real set | unseen people | checked people | all |", "|---" * 5 + "|"]
    for name, compute_metric, simulated_takes, dataset_name in metrics:
        real_takes = data.load_takes(dataset_name)
        development_takes, unseen_takes = data.split_by_person(real_takes)
        values = (
            compute_metric(simulated_takes, takes)
            for takes in (unseen_takes, development_takes, real_takes)
        )
        template = "{:.1%}" if compute_metric is compute_transfer_accuracy else "{} of 10"
        lines.append(f"| {name} | {dataset_name} | {' | '.join(map(template.format, values))} |")
    return "\n".join(lines)


def _format_paper_study() -> str:
    header = (
        "| case | rotations | shapes | pictures | simulated accuracy | paper's "
        "| simulated class score | paper's |"
    )
    rows = (
        f"| {case.Index} | {case.rotations} | {case.shapes} | {case.pictures:,} "
        f"| {case.simulated_accuracy:.2f} | {case.paper_accuracy:.2f} "
        f"| {case.simulated_class_score:.2f} | {case.paper_class_score:.2f} |"
        for case in run_paper_study().itertuples()
    )
    return "\n".join([header, "|---" * 8 + "|", *rows])


def _measure_rendering() -> str:
    catalogue("jfs", pictures=True, people=1, takes=1)  # compiles the kernel
    start_time = time.perf_counter()
    cpu_start_time = time.process_time()
    picture_count = len(catalogue("jfs", pictures=True, people=4, takes=122))
    seconds = time.perf_counter() - start_time
    cpu_seconds = time.process_time() - cpu_start_time
    return (
        f"{picture_count:,} pictures took {seconds:.1f} s, "
        f"with {cpu_seconds:.1f} s of processor time."
    )


def _filter_simulated_labels(
    real_takes: list[kx.Take], simulated_takes: list[kx.Take]
) -> list[kx.Take]:
    """Exclude the moving signs, which the real data sets contain as still images."""
    labels = {take.label for take in simulated_takes}
    return [take for take in real_takes if take.label in labels]


def _find_worst_pairs(takes: list[kx.Take], pair_count: int) -> set[frozenset[str]]:
    conflicts = kx.analyze(takes).worst_conflicts(pair_count)
    return set(map(frozenset, zip(conflicts["first"], conflicts["second"], strict=True)))
