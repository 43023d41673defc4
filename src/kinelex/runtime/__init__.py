"""Inference: the model, its file, and the stages from a frame to an event. Nothing here trains."""
