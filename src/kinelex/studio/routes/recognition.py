"""Endpoints that train a model and classify segmented takes. Streams use `camera`."""

from kinelex.report.clips import JsonObject
from kinelex.studio.routes.recording import Capture
from kinelex.studio.workspace import DEFAULT_SENSITIVITY, Sensitivity, Workspace


def train_model(workspace: Workspace, excluded: list[str]) -> list[str]:
    """Return the labels of the trained model."""
    return list(workspace.get_recognizer(excluded, DEFAULT_SENSITIVITY).model.gestures)


def recognize_take(
    workspace: Workspace, capture: Capture, excluded: list[str], sensitivity: Sensitivity
) -> JsonObject:
    recognizer = workspace.get_recognizer(excluded, sensitivity)
    take = capture.build_take(workspace.project.layout)
    match = recognizer.recognize(take)
    if match.label is None:  # closed-set probabilities are high even for a rejected take
        return {"match": match, "confidences": {}}
    probabilities = recognizer.predict_proba([take])[0]
    # Scaled to `match.confidence`, which allows for "no gesture", so the sum can be below 1.
    confidences = (probabilities * match.confidence / probabilities.max()).tolist()
    return {
        "match": match,
        "confidences": dict(zip(recognizer.classes_.tolist(), confidences, strict=True)),
    }


CALLS = (train_model, recognize_take)
