"""Reads mutated files under a memory limit. Any exception but a one-line KinelexError fails.

python -m tests.formats.fuzz ROUND_COUNT
"""

import random
import resource
import sys
import tempfile
import warnings
from pathlib import Path

from kinelex import KinelexError
from kinelex.formats import inspect_source
from tests.formats import samples

MEMORY_LIMIT_BYTES = 3 << 30
# Each key is a file name, and also the random seed of its mutations.
SEED_FILES = {
    "wide.csv": samples.TABLE,
    "commas.csv": samples.TABLE.replace(",", ";").replace(".", ","),
    "dates.csv": "time,x,y,v\n2024-03-01 10:00:00,1,2,1\n2024-03-01 10:00:01,1,2,1\n",
    "export.csv": 'take,time,fps,roll,events,signal:a\n1,0,9,1,"[[""a"",0,1]]",2\n1,1,9,1,,2\n',
    "long.csv": samples.LONG_TABLE,
    "bare.csv": f"0{',0.5' * 42}\n1{',0.25' * 42}\n",
    "folder/people.csv": "file,person,roll,hand\na.csv,ana,1,left\n",
    "a.jsonl": samples.JSONL,
    "a_000000000000_keypoints.json": samples.build_openpose_sample(1, 2),
    "a.skeleton": samples.build_ntu_sample([1, 2]),
    "a.grt": samples.GRT,
    "a.ts": samples.UEA,
    "a.bvh": samples.BVH,
    "a.pose": samples.build_pose_sample(),
    "a.c3d": samples.build_c3d_sample(),
}
TOKENS = [
    *(bytes([byte]) for byte in b',;:\t\r\n "\0\xff-.[]{}x0'),
    *(b"1000000000", b"9" * 400, b"1e308", b"-1", b"inf", b"NaN", b"null", b"[" * 3000, b"true"),
]


def splice_bytes(content, generator):
    for _ in range(generator.randint(1, 4)):
        start = generator.randrange(len(content) + 1)
        end = start + generator.choice([0, 0, 1, 1, 3, 10, 100])
        replacement = generator.choice([b"", content[start:end] * 2, *generator.sample(TOKENS, 3)])
        content = content[:start] + replacement + content[end:]
    return content


def overwrite_bytes(content, generator):
    """Corrupt `content` without shifting it, so that a binary format's offsets stay valid."""
    corrupted = bytearray(content)
    nonzero_offsets = [offset for offset, byte in enumerate(content) if byte]
    for offset in generator.sample(nonzero_offsets, generator.randint(1, 4)):
        corrupted[offset - generator.randint(0, 1)] = generator.choice(
            [0, 255, generator.randrange(256)]
        )
    return bytes(corrupted)


def main(round_count):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))
    warnings.simplefilter("error", RuntimeWarning)
    failure_count = 0
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "folder").mkdir()
        Path(directory, "folder/a.csv").write_text(samples.LONG_TABLE)
        for name, seed_content in SEED_FILES.items():
            generator = random.Random(name)
            for _ in range(round_count):
                mutate = splice_bytes
                if name.endswith(".c3d"):
                    mutate = generator.choice([splice_bytes, overwrite_bytes, overwrite_bytes])
                content = mutate(
                    seed_content if isinstance(seed_content, bytes) else seed_content.encode(),
                    generator,
                )
                Path(directory, name).write_bytes(content)
                try:
                    inspect_source(Path(directory, Path(name).parts[0]))
                except Exception as error:
                    if not isinstance(error, KinelexError) or "\n" in str(error):
                        failure_count += 1
                        print(f"{name}: {error!r:.200} from {content!r:.300}")
    return failure_count


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])) > 0)
