"""For pytest: a kernel's fault fails the test that has launched it, and with --tilepod-check so does a finding."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from tilepod_torch import runtime

STATUS_FILE = "TILEPOD_PYTEST_STATUS"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tilepod")
    group.addoption(
        "--tilepod-check", action="store_true", help="fail each test in which `tilepod check` finds an error"
    )
    group.addoption(
        "--tilepod-suppress", action="append", default=[], metavar="FILE", help="accept the findings that it lists"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    """The checker is a process above the program, so pytest starts again below one."""
    if not config.getoption("tilepod_check") or config.getoption("help") or config.getoption("collectonly"):
        return None
    if config.getoption("numprocesses", None):
        raise pytest.UsageError("--tilepod-check follows one process of tests, so it cannot be used with -n")
    if "TILEPOD_CHECKED" in os.environ:
        return None
    try:
        command = [str(runtime.installation() / "bin/tilepod"), "check"]
    except ImportError as error:
        raise pytest.UsageError(str(error)) from None
    command += [f"--suppress={file}" for file in config.getoption("tilepod_suppress")]
    command += [sys.executable, "-m", "pytest", *map(str, config.invocation_params.args)]
    with tempfile.NamedTemporaryFile("r") as own_status:
        environment = {**os.environ, STATUS_FILE: own_status.name}
        status = subprocess.call(command, cwd=config.invocation_params.dir, env=environment)
        return int(own_status.read() or 0) or (0 if status == 0 else int(pytest.ExitCode.TESTS_FAILED))


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("tilepod_check"):
        runtime.library()


def pytest_sessionfinish(exitstatus: int) -> None:
    if STATUS_FILE in os.environ:
        Path(os.environ.pop(STATUS_FILE)).write_text(str(int(exitstatus)))


def errors_so_far(config: pytest.Config) -> str:
    if not runtime.is_loaded():
        return ""
    runtime.library().tilepod_finish_streams()
    fault = runtime.take_fault()
    if not config.getoption("tilepod_check"):
        return fault
    findings: bytes = runtime.library().tilepod_take_findings()
    return findings.decode(errors="replace") or fault


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    # A fixture may leave a kernel waiting for the test.
    errors = errors_so_far(item.config).rstrip() if report.when != "setup" else ""
    if errors and report.failed:
        report.sections.append(("tilepod", errors))
    elif errors:
        report.outcome = "failed"
        report.longrepr = errors
        vars(report).pop("wasxfail", None)
