"""The endpoints under /api.

Each function in a module's `CALLS` is served as `POST /api/<function name>`. Its parameter names,
and the field names of its Pydantic models, are the JSON keys that the browser sends.
"""

from starlette.routing import BaseRoute, Route, WebSocketRoute

from kinelex.studio.routes import (
    camera,
    dispatch,
    files,
    projects,
    recognition,
    recording,
    selection,
    takes,
)


def create_api_routes() -> list[BaseRoute]:
    modules = (projects, takes, recording, selection, recognition, files)
    return [
        *(dispatch.create_route(function) for module in modules for function in module.CALLS),
        Route("/api/import", files.handle_import, methods=["POST"]),
        Route("/api/progress", dispatch.handle_progress, methods=["POST"]),
        Route("/api/cancel", dispatch.handle_cancel, methods=["POST"]),
        WebSocketRoute("/api/camera", camera.handle_camera),
    ]
