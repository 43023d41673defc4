"""Count gestures as they are performed.

    python examples/react.py MODEL [SOURCE]

SOURCE is anything that `kinelex spot` accepts. The default is the camera.
"""

import sys
from collections import Counter
from contextlib import suppress

import kinelex as kx
from kinelex.live import Feed

if len(sys.argv) not in (2, 3):
    sys.exit(__doc__)
model_path, source = [*sys.argv[1:], "camera"][:2]
counts = Counter()

try:
    with suppress(KeyboardInterrupt), Feed(kx.Recognizer.load(model_path), source) as events:
        for event in events:
            if event["type"] == "gesture":
                counts[event["label"]] += 1
                print(f"{event['label']}, number {counts[event['label']]}", flush=True)
            elif event["type"] == "release":
                print(f"released {event['label']}", flush=True)
except kx.KinelexError as error:
    sys.exit(str(error))
