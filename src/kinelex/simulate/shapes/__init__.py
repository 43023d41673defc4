"""The catalogue of hand shapes: shape tables, an articulated hand model, and a camera model."""
