"""Runs `tilepod check` and reads its report."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
TILEPOD = os.environ["TILEPOD"]
PATTERNS = os.environ["PATTERNS"]


@dataclass
class Checked:
    status: int
    text: str
    report: dict

    @property
    def findings(self):
        return self.report["findings"]

    @property
    def verdicts(self):
        return {(finding["kind"], finding["severity"]) for finding in self.findings}


def check(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [TILEPOD, "check", "--json", report, "--timeout", 100, *arguments]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600)
        return Checked(done.returncode, done.stderr, json.loads(report.read_text() or "{}") if report.exists() else {})


def marked_lines(name, files):
    """The lines whose comment holds @name."""
    return {
        (file.name, number)
        for file in files
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if f"@{name}" in line.split()
    }


def lines_of(finding):
    return {(Path(site["file"]).name, site["line"]) for site in finding["sites"]}
