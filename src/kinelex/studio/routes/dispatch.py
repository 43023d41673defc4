"""Serves Python functions as JSON endpoints: validation, job control and error responses."""

import inspect
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from pydantic import ValidationError, validate_call
from pydantic_core import from_json, to_json
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import Route

from kinelex.errors import KinelexError
from kinelex.store import StaleEdit
from kinelex.studio.jobs import JobRunner
from kinelex.studio.workspace import ProjectRegistry, Workspace

MAX_JSON_BYTES = 32 << 20


def create_route(function: Callable[..., Any]) -> Route:
    """Serve `function`, whose first parameter is `registry` or `workspace`.

    The other arguments come from the JSON body and are validated against their annotations.
    """
    validated_function = validate_call(config={"arbitrary_types_allowed": True})(function)
    has_registry_parameter = "registry" in inspect.signature(function).parameters
    get_first_argument = _get_registry if has_registry_parameter else get_workspace

    async def handle_request(request: Request) -> Response:
        arguments = await _read_json_object(request)
        return await run_job(
            request,
            lambda: create_response(validated_function(get_first_argument(request), **arguments)),
        )

    return Route(f"/api/{function.__name__}", handle_request, methods=["POST"])


async def run_job[Result](connection: HTTPConnection, function: Callable[[], Result]) -> Result:
    """Call `function` in a worker thread, under the id in the query parameter `job`."""
    job_id = connection.query_params.get("job", "")
    return await _get_job_runner(connection).run_job(job_id, function)


async def handle_progress(request: Request) -> Response:
    return create_response(_get_job_runner(request).get_progress(_parse_job_ids(request)))


async def handle_cancel(request: Request) -> Response:
    _get_job_runner(request).cancel_jobs(_parse_job_ids(request))
    return create_response(None)


def get_workspace(connection: HTTPConnection) -> Workspace:
    """Return the workspace that the query parameter `project` names. It may block on disk I/O."""
    return _get_registry(connection).get_workspace(connection.query_params.get("project", ""))


def check_content_length(request: Request, max_bytes: int) -> None:
    """Checking the header is sufficient, because the server reads no more than it declares."""
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or int(length) > max_bytes or "transfer-encoding" in request.headers:
        raise KinelexError(
            f"The studio takes up to {max_bytes >> 20:,} MB at a time. "
            "For more, use `kinelex import`."
        )


def create_response(content: Any, status: int = HTTPStatus.OK) -> Response:
    if isinstance(content, bytes):
        return Response(content, media_type="application/octet-stream")
    return Response(encode_json(content), status, media_type="application/json")


def encode_json(content: Any) -> bytes:
    return to_json(content, inf_nan_mode="null")


def replace_surrogates(text: str) -> str:
    """Replace the lone surrogates of an undecodable file name, which UTF-8 cannot encode."""
    return text.encode(errors="replace").decode()


def _get_registry(connection: HTTPConnection) -> ProjectRegistry:
    registry: ProjectRegistry = connection.app.state.registry
    return registry


def _get_job_runner(connection: HTTPConnection) -> JobRunner:
    job_runner: JobRunner = connection.app.state.job_runner
    return job_runner


def _parse_job_ids(request: Request) -> list[str]:
    return request.query_params.get("job", "").split()


async def _read_json_object(request: Request) -> dict[str, Any]:
    check_content_length(request, MAX_JSON_BYTES)
    try:
        return {**from_json(await request.body(), allow_inf_nan=False)}
    except ValueError, TypeError:
        raise KinelexError("The request is not a JSON object. Reload the page.") from None


def _create_error_response(_: Request, error: Exception) -> Response:
    if isinstance(error, ValidationError):
        details = error.errors()[0]
        field_name = str(details["loc"][0]) if details["loc"] else ""
        message = f"{field_name or 'The request'}: {details['msg']}."
    else:
        message = replace_surrogates(str(error))
    is_conflict = isinstance(error, StaleEdit)
    status = HTTPStatus.CONFLICT if is_conflict else HTTPStatus.UNPROCESSABLE_CONTENT
    return create_response({"error": message}, status)


EXCEPTION_HANDLERS = frozendict.fromkeys(
    (KinelexError, ValidationError, ClientDisconnect), _create_error_response
)
