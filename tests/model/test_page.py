"""The page of a profile, as a reader uses it in Chromium."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import TILEPOD, run
from profiling import DEMO, SCALE, profile
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --window-size=1300,1200" + (" --no-sandbox" if os.geteuid() == 0 else "")
    for flag in flags.split():
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as browser:
        yield browser


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    result = run(TILEPOD, "profile", "-n", 8, "--json", "p.json", "--html", "p.html", DEMO, "768x512x1024", cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder / "p.html", json.loads((folder / "p.json").read_text())


class Reader:
    def __init__(self, browser):
        self.browser = browser

    def open(self, page):
        self.browser.get(Path(page).resolve().as_uri())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [element.get_attribute("textContent") for element in self.all(selector)]

    def press(self, label):
        self.browser.find_element(By.XPATH, f"//button[text()='{label}']").click()

    def view(self):
        """The microseconds that the timeline shows."""
        return float(self.texts("#range")[0].split()[0])

    def point_at_work(self, label):
        """Moves along the row until something is there. Returns what is said of it."""
        row = self.browser.find_element(By.XPATH, f"//div[@class='labels']/*[text()='{label}']")
        for x in range(600, 1200, 7):
            ActionChains(self.browser, duration=0).move_to_element_with_offset(row, x - 400, 0).perform()
            if said := self.texts("#reading")[0]:
                return said
        raise AssertionError(f"the row {label} is empty")


@pytest.fixture
def reader(chromium):
    yield Reader(chromium)
    assert chromium.get_log("browser") == []


def test_it_has_the_figures_the_links_and_a_roofline(reader, demo):
    page, report = demo
    reader.open(page)
    assert reader.texts(".figures b")[0] == f"{report['total_us']:.1f} µs"
    assert reader.texts(".figures b")[-1] == f"{100 * report['fused'][0]['overlap_efficiency']:.0f}%"
    assert reader.texts("#kernels button") == [kernel["name"] for kernel in report["summary"]]
    assert len(reader.all("#links rect")) == 8 * 7
    assert "rank 2 to rank 5 by HCCS: 192 KiB" in " ".join(reader.texts("#links title"))
    assert [text.split(":")[0] for text in reader.texts("#roofline li")] == reader.texts("#kernels button")
    assert reader.browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_it_zooms_from_the_pod_to_one_instruction_and_its_line(reader, demo):
    page, report = demo
    reader.open(page)
    assert [text for text in reader.texts(".labels button") if "rank" in text] == [f"rank {n}" for n in range(8)]
    reader.press("Whole job")
    assert reader.view() == pytest.approx(report["total_us"], abs=0.1)
    assert int(re.search(r"(\d+) arrows", reader.texts("#range")[0])[1]) > 8
    reader.press(next(text for text in reader.texts(".labels button") if "cube cores" in text))
    reader.press("cube 0")
    said = reader.point_at_work("M")
    instruction, place = re.match(r"(TMATMUL\w*) at (\S+); rank \d, cube 0, M", said).groups()
    ActionChains(reader.browser).click().perform()
    assert reader.texts("#source .chosen .quiet") == [place.split(":")[-1]]
    assert instruction in reader.all("#source .chosen")[0].get_attribute("title")
    ActionChains(reader.browser).double_click().perform()
    assert reader.view() < 1


def test_the_source_has_each_lines_time_bytes_and_stalls(reader):
    _, report = profile("-n", 1, "--html", "p.html", SCALE, 2)
    reader.open("p.html")
    rows = {
        row.get_attribute("title"): row.find_elements(By.TAG_NAME, "td") for row in reader.all(".listing tr[title]")
    }
    (load,) = [line for line in report["summary"][0]["lines"] if line["op"] == "TLOAD"]
    critical, busy, _, moved, count, line, code = (cell.text for cell in rows["TLOAD"])
    assert [float(text.split()[0]) for text in (critical, busy)] == pytest.approx(
        [load["critical_us"], load["busy_us"]], abs=0.06
    )
    assert (moved, count, int(line)) == ("1 MiB", "256", load["line"])
    assert code.strip() == SCALE.read_text().splitlines()[load["line"] - 1].strip()
    assert rows["pipe_barrier"][2].text.endswith("µs")


def test_the_baseline_stands_beside_it(reader):
    _, before = profile("-n", 2, SCALE, 2)
    Path("profile.json").rename("before.json")
    _, after = profile("-n", 2, "--baseline", "before.json", "--html", "p.html", SCALE, 4)
    reader.open("p.html")
    change = f"{100 * (after['total_us'] / before['total_us'] - 1):.1f}%"
    assert reader.texts("#baseline td")[1:4] == [f"{before['total_us']:.1f} µs", f"{after['total_us']:.1f} µs", change]
    assert reader.texts(".labels > *")[:2] == ["baseline, rank 0", "rank 0"]
    assert reader.point_at_work("baseline, rank 1").startswith("scale; baseline, rank 1")


def test_users_text_stays_text(reader):
    source = shutil.copy(SCALE, "<img src=x>&'<!--.cpp")
    profile("-n", 2, "--html", "p.html", "--trace", "p.trace", source, 1)
    reader.open("p.html")
    assert source in reader.texts("#source h3")
    assert any("</script><img src=x onerror" in text for text in reader.texts(".code"))
    assert (reader.all("img"), reader.browser.title) == ([], "tilepod profile")
    assert json.loads(Path("p.trace").read_text())["traceEvents"]


def test_a_run_without_kernels_says_so(reader):
    assert run(TILEPOD, "profile", "--html", "p.html", "true").returncode == 2
    reader.open("p.html")
    assert reader.texts(".warning")[0].startswith("nothing-checked")
