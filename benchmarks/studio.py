"""Latency from a click to the update of the studio's radar chart, in headless Chromium."""

import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from kinelex.simulate import catalogue
from kinelex.store import Project
from kinelex.studio import serve_studio
from tests.browser import launch_chromium

CLICK_COUNT = 40
TIMEOUT_MILLISECONDS = 120_000
CLICK_LATENCY_SCRIPT = """card => new Promise(resolve => {
  const startTime = performance.now();
  const onFrame = () => setTimeout(() => resolve(performance.now() - startTime));
  new MutationObserver((_, observer) => (observer.disconnect(), requestAnimationFrame(onFrame)))
    .observe(document.querySelector(".radar path.now"), { attributeFilter: ["d"] });
  card.click();
})"""


def measure_click_latencies(page):
    for card in page.locator(".card .face").all()[: CLICK_COUNT // 2] * 2:
        yield card.evaluate(CLICK_LATENCY_SCRIPT)
        page.wait_for_timeout(250)


def run() -> str:
    takes = catalogue("jfs", people=10, takes=49)
    with tempfile.TemporaryDirectory() as directory:
        with Project.open(path := Path(directory, "large.kinelex"), create=True) as project:
            project.add(takes)
        with (
            serve_studio(path) as url,
            sync_playwright() as playwright,
            launch_chromium(playwright) as browser,
        ):
            page = browser.new_page()
            page.goto(url)
            page.wait_for_selector(".card", timeout=TIMEOUT_MILLISECONDS)
            card_seconds = page.evaluate("performance.now()") / 1000
            page.wait_for_selector(".collision:not(:empty)", timeout=TIMEOUT_MILLISECONDS)
            analysis_seconds = page.evaluate("performance.now()") / 1000
            latencies = sorted(measure_click_latencies(page))
    return (
        f"With {len(takes):,} simulated takes, the cards work after {card_seconds:.1f} s, "
        f"and the analysis is there after {analysis_seconds:.0f} s. "
        f"Over {CLICK_COUNT} clicks on a card, the radar follows "
        f"in {statistics.median(latencies):.0f} ms at the median "
        f"and {latencies[-1]:.0f} ms at worst."
    )
