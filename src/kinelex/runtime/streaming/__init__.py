"""The stages that turn frames into matches, which `Spotter.push` runs in this order:

`FrameAdapter`, `SubjectTracker`, `StreamSession` and `Debouncer`. A session resamples frames to
ticks, and gives each to `MotionDetector` and `PeakPicker`, and to `ShapeDetector`.
"""
