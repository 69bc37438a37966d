"""The test programs, and the two ways to give them their ranks."""

import os
import uuid
from pathlib import Path

STRING = "tcp://127.0.0.1:28765"


def program(name):
    return Path(os.environ["PROGRAMS"], f"shmem_{name}")


def own_string():
    """Shell loops of other tests must not meet this one's."""
    return f"tcp://{uuid.uuid4().hex}:28765"


def with_ranks(ranks, name, *arguments, string=STRING):
    """What follows `tilepod run`."""
    return ["-n", ranks, program(name), "{ranks}", "{rank}", string, *arguments]


def shell_loop(ranks, name, *arguments, string=None, present=None):
    """Its status is that of the last rank to fail."""
    numbers = " ".join(map(str, range(ranks) if present is None else present))
    script = f"""for rank in {numbers}; do "$0" {ranks} $rank "$@" & all="$all $!"; done
        status=0; for one in $all; do wait $one || status=$?; done; exit $status"""
    return ["sh", "-c", script, program(name), string or own_string(), *arguments]
