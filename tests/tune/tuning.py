"""Runs `tilepod tune` and reads its report."""

import json
from pathlib import Path

from harness import TILEPOD, run


class Tuned:
    def __init__(self, *arguments):
        result = run(TILEPOD, "tune", *arguments, "--json", "tuned.json")
        assert result.returncode == 0, result.stderr
        self.text = result.stdout
        self.report = json.loads(Path("tuned.json").read_text())
        self.candidates = self.report["candidates"]
        self.winner = self.candidates[0]
        self.advice = {advice["rule"]: advice["message"] for advice in self.report.get("advice", [])}


def refusal(*arguments):
    result = run(TILEPOD, "tune", *arguments)
    assert result.returncode == 2, result.stdout
    return result.stderr
