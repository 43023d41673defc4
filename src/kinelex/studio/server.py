"""Assembles the studio's ASGI application and serves it on loopback."""

import mimetypes
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import FileResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from kinelex.errors import KinelexError, format_option
from kinelex.files import PathLike
from kinelex.live.access_policy import AccessPolicy
from kinelex.report.page import WEB_DIRECTORY as REPORT_WEB_DIRECTORY
from kinelex.studio.jobs import JobRunner
from kinelex.studio.middleware import OptionFormatterMiddleware, SecurityMiddleware
from kinelex.studio.routes import create_api_routes
from kinelex.studio.routes.camera import MAX_MESSAGE_BYTES
from kinelex.studio.routes.dispatch import EXCEPTION_HANDLERS
from kinelex.studio.workspace import ProjectRegistry

HOST = "127.0.0.1"
SHUTDOWN_TIMEOUT_SECONDS = 5
WEB_DIRECTORY = Path(__file__).with_name("web")


@contextmanager
def serve_studio(
    project: PathLike | None = None, *, directory: PathLike = ".", port: int = 0
) -> Iterator[str]:
    """Serve the studio from a background thread, and yield its URL with the access token.

    `project` is created if it does not exist. The studio lists every project in the same
    directory or, if `project` is None, in `directory`. A `port` of 0 selects any free port.
    """
    project_path = Path(project) if project else None
    directory = project_path.parent if project_path else directory
    access_policy = AccessPolicy()
    job_runner = JobRunner()
    with _create_listener(port) as listener, closing(ProjectRegistry(directory)) as registry:
        # Browsers do not send the fragment, so the page's own request does not carry the token.
        url = f"http://{HOST}:{listener.getsockname()[1]}/#token={access_policy.token}"
        if project_path:
            registry.open_project(project_path)
            url += f"&project={quote(project_path.name, errors='replace')}"
        config = uvicorn.Config(
            _create_app(registry, access_policy, job_runner),
            log_level="warning",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            ws_max_size=MAX_MESSAGE_BYTES,
            timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield url
        finally:
            job_runner.cancel_all_jobs()
            server.should_exit = True
            thread.join()


def _create_app(
    registry: ProjectRegistry, access_policy: AccessPolicy, job_runner: JobRunner
) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may map it to text/plain
    app = Starlette(
        routes=[
            Route("/", lambda _: FileResponse(WEB_DIRECTORY / "index.html")),
            Mount("/studio/web", StaticFiles(directory=WEB_DIRECTORY)),
            Mount("/report/web", StaticFiles(directory=REPORT_WEB_DIRECTORY)),
            *create_api_routes(),
        ],
        middleware=[
            Middleware(SecurityMiddleware, access_policy=access_policy),
            Middleware(OptionFormatterMiddleware),
        ],
        exception_handlers=EXCEPTION_HANDLERS,
    )
    app.state.registry = registry
    app.state.job_runner = job_runner
    return app


def _create_listener(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        raise KinelexError(
            f"Port {port} is in use or not permitted. Omit {format_option('port')}.",
            parameter="port",
        ) from None
    # Connections inherit this. Nagle's algorithm would delay each small response by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
