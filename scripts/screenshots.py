"""Screenshots of the studio.

python -m scripts.screenshots                     the README's, from the simulated catalogue
python -m scripts.screenshots PROJECT DIRECTORY   every screen of a project, light and dark
"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from kinelex.studio import serve_studio
from tests.browser import launch_chromium

README_IMAGE_PATH = Path(__file__).parents[1] / "docs/images/studio.png"
SCREENS = ("Choose", "Compare", "Takes", "Record", "Try")
VIEWPORT = {"width": 1280, "height": 800}
TIMEOUT_MILLISECONDS = 300_000


def wait_until_rendered(page):
    page.wait_for_timeout(900)
    page.wait_for_selector(".spinner", state="detached", timeout=TIMEOUT_MILLISECONDS)
    page.wait_for_timeout(900)


def capture_readme_image(browser):
    with tempfile.TemporaryDirectory() as directory, serve_studio(directory=directory) as url:
        page = browser.new_page(viewport={"width": 1400, "height": 680}, device_scale_factor=1.5)
        page.set_default_timeout(TIMEOUT_MILLISECONDS)
        page.goto(url)
        page.get_by_role("button", name="American finger spelling").click()
        page.get_by_role("button", name="Limited shapes").click()
        page.get_by_text("no part in the choice").wait_for()
        for name in ("Pin l", "Ban x", "0", "o", "v", "2"):
            page.get_by_role("button", name=name, exact=True).click()
            page.wait_for_timeout(300)
        page.mouse.move(0, 0)
        wait_until_rendered(page)
        page.screenshot(path=README_IMAGE_PATH)
        page.close()


def capture_all_screens(browser, project_path, output_directory):
    with serve_studio(project_path) as url:
        page = browser.new_page(viewport=VIEWPORT)
        page.on("pageerror", print)
        page.goto(url)
        for screen in SCREENS:
            page.get_by_role("link", name=screen, exact=True).click(timeout=TIMEOUT_MILLISECONDS)
            wait_until_rendered(page)
            for theme in ("light", "dark"):
                page.emulate_media(color_scheme=theme)
                name = f"{Path(project_path).stem}-{screen.lower()}-{theme}.png"
                page.screenshot(path=Path(output_directory, name), full_page=True)
        page.close()


if __name__ == "__main__":
    with sync_playwright() as playwright, launch_chromium(playwright) as browser:
        if arguments := sys.argv[1:]:
            capture_all_screens(browser, *arguments)
        else:
            capture_readme_image(browser)
