"""Each rule fires on a slow kernel and is silent on the mended one, whose predicted time is lower."""

import re
from pathlib import Path

import pytest
from profiling import HERE, slow_kernel, span_of

SOURCES = sorted((HERE / "advice").glob("*.cpp"))
RULES = [name.replace("_", "-") for path in SOURCES for name in re.findall(r"TEST\(Advice, (\w+)", path.read_text())]


def rules_in(report):
    return {advice["rule"] for advice in report["advice"]}


def test_every_rule_has_a_case_and_is_documented():
    root = HERE.parent.parent
    code = "".join(path.read_text() for path in (root / "src/timing").glob("*.cpp"))
    assert sorted(set(re.findall(r'(?:say\(|advice.push_back\(\{)\s*"([\w-]+)"', code))) == sorted(RULES)
    assert [rule for rule in RULES if f"`{rule}`" not in (root / "docs/profiling.md").read_text()] == []


@pytest.mark.parametrize("rule", RULES)
def test_rule(rule):
    test = "Advice." + rule.replace("-", "_")
    result, slow = slow_kernel(test)
    _, mended = slow_kernel(test, MENDED=1)
    assert rule in rules_in(slow), result.stderr
    assert rule not in rules_in(mended)
    assert span_of(mended) < 0.95 * span_of(slow)

    (advice,) = [advice for advice in slow["advice"] if advice["rule"] == rule]
    assert f"{advice['file']}:{advice['line']}: advice: {advice['message']} [{rule}]" in result.stderr
    assert re.search(r"\d", advice["message"])
    marked = [
        (path.name, number)
        for path in SOURCES
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if f"@{rule}" in line.split()
    ]
    assert marked in ([], [(Path(advice["file"]).name, advice["line"])])


def test_a_link_counts_our_gets_and_the_peers_puts():
    _, report = slow_kernel("Advice.root_bottleneck", MENDED=1)
    assert [kernel["link_gbs"] * kernel["time_us"] * 1000 for kernel in report["kernels"]] == pytest.approx(
        [2 << 18] * 4,
        abs=16,  # for the signals
    )


def test_ping_pong_is_not_advised_on_a_full_link():
    _, report = slow_kernel("NoAdvice.ping_pong_on_a_full_link")
    assert report["kernels"][0]["link_share"] > 0.8
    assert report["advice"] == []
