"""Keep one system warm for the speed benchmark: `python -P warm.py MODULE`.

Each line that comes in is a question, with a file if it opens a conversation. Each line that goes
out is a reply, with its times on the clock that all processes share.
"""

import importlib
import json
import sys
import time

from bench.peers.protocol import attempt


def main() -> None:
    out, sys.stdout = sys.stdout, sys.stderr
    start = importlib.import_module(sys.argv[1]).start
    print("{}", file=out, flush=True)
    for order in map(json.loads, sys.stdin):
        if order["file"]:
            ask = None  # freeing the last conversation is no part of this one
        started = time.monotonic()
        ask = ask or start(order["file"])
        reply = attempt(ask, order["question"]) | {"started": started, "ended": time.monotonic()}
        print(json.dumps(reply, default=str), file=out, flush=True)


if __name__ == "__main__":
    main()
