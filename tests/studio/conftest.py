import json
from contextlib import ExitStack
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest
lazy from playwright.sync_api import expect

from kinelex.store import Project
from kinelex.studio import serve_studio

TIMEOUT_MILLISECONDS = 40_000  # includes JIT compilation on the first use of a kernel


class StudioClient:
    """An HTTP client for a running studio."""

    def __init__(self, url, project_path):
        self.url = url
        self.project_path = project_path
        self.host = urlsplit(url).netloc
        self.query = dict(parse_qsl(urlsplit(url).fragment))

    def send_request(self, path, body=None, headers=(), **query):
        """Return the status, the body and the headers."""
        url = f"http://{self.host}{path}?{urlencode(self.query | query)}"
        try:
            with build_opener(ProxyHandler({})).open(Request(url, body, dict(headers))) as response:
                return response.status, response.read(), response.headers
        except HTTPError as error:
            with error:
                return error.status, error.read(), error.headers

    def call_api(self, endpoint, /, expected_status=200, **fields):
        status, body, _ = self.send_request(f"/api/{endpoint}", json.dumps(fields).encode())
        assert status == expected_status, body
        return json.loads(body)

    def read_takes(self):
        with Project.open(self.project_path) as project:
            return project.takes()


@pytest.fixture
def start_studio(tmp_path):
    """Start a studio on a project of `takes`, or on an empty directory if `takes` is None."""

    def start_studio(takes=()):
        project_path = None if takes is None else tmp_path / "test.kinelex"
        if takes:
            with Project.open(project_path, create=True) as project:
                project.add(takes)
        url = stack.enter_context(serve_studio(project_path, directory=tmp_path))
        return StudioClient(url, project_path)

    with ExitStack() as stack:
        yield start_studio


@pytest.fixture
def open_screen(start_studio, new_page):
    """Open a screen in a new page. Depending on `start_studio` makes pages close first."""
    expect.set_options(timeout=TIMEOUT_MILLISECONDS)

    def open_screen(studio, screen=None, *flags, **options):
        page = new_page(*flags, **options)
        page.set_default_timeout(TIMEOUT_MILLISECONDS)
        page.goto(studio.url + (f"&screen={screen}" if screen else ""))
        return page

    return open_screen
