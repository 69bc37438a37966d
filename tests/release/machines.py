"""Runs commands as on other machines, in mount namespaces of their own."""

import os
import shlex
from pathlib import Path

import pytest
from harness import run

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD"])
UNSHARE = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
HAS_NAMESPACES = run(*UNSHARE, "mount", "-t", "tmpfs", "none", "/dev/shm").returncode == 0
needs_namespaces = pytest.mark.skipif(not HAS_NAMESPACES, reason="mount namespaces may not be made here")


def with_empty_folders(*folders, size="1m"):
    """The start of a command for which each folder is an empty file system of this size."""
    mounts = "".join(f"mount -t tmpfs -o size={size} none {shlex.quote(str(folder))} && " for folder in folders)
    return [*UNSHARE, "sh", "-c", mounts + 'exec "$@"', "sh"]


def as_stranger():
    """The start of a command for a user who is not root and, where that can be arranged, has no checkout."""
    hiding = with_empty_folders(BUILD, ROOT) if HAS_NAMESPACES else []
    if os.geteuid() == 0:
        return [*hiding, "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    return [*hiding, "unshare", "--map-user=1000"] if hiding else []
