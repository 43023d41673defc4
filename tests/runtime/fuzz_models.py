"""Damages a model in many ways: `python -m tests.runtime.fuzz_models MODEL DIRECTORY [ROUNDS]`.

It prints the number of files that were refused and that were usable.
"""

import math
import random
import resource
import sys
from pathlib import Path

import kinelex as kx
from tests.compatibility.cases import CASES, build_take
from tests.runtime.model_editing import edit_header

INVALID_VALUES = [None, -1, 0, 10**15, 1e308, math.nan, "", "x", [], [[]], {}, [10**9] * 2, True]


def corrupt_value(container, generator):
    key = generator.choice(
        list(container) if isinstance(container, dict) else range(len(container))
    )
    if isinstance(container[key], dict | list) and container[key] and generator.random() < 0.9:
        corrupt_value(container[key], generator)
    else:
        container[key] = generator.choice(INVALID_VALUES)


def write_damaged_model(source_path, target_path, generator):
    if generator.random() < 0.7:
        edit_header(source_path, target_path, lambda header: corrupt_value(header, generator))
        return
    content = bytearray(source_path.read_bytes())
    content[generator.choice([1, -1]) * generator.randrange(2000)] = generator.randrange(256)
    target_path.write_bytes(content[: generator.choice([None, generator.randrange(len(content))])])


def main(source_path, directory, round_count=400):
    generator = random.Random(0)
    target_path = Path(directory, "damaged.kxm")
    take = build_take(CASES["mixed"], 0, 1)
    kx.Spotter(kx.Recognizer.load(source_path))  # compiling needs more than the memory limit
    resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
    refused_count = 0
    for _ in range(int(round_count)):
        write_damaged_model(Path(source_path), target_path, generator)
        try:
            recognizer = kx.Recognizer.load(target_path)
            match = recognizer.recognize(take)
            kx.Spotter(recognizer).spot(take)
        except kx.KinelexError as error:
            refused_count += 1
            assert "\n" not in str(error)
            # A renamed joint is valid in the file, so it is the take that does not fit.
            assert error.path == str(target_path) or "the model" in str(error).casefold(), error
        else:
            assert 0 <= match.confidence <= 1
    print(refused_count, int(round_count) - refused_count)


if __name__ == "__main__":
    main(*sys.argv[1:])
