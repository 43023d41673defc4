"""Synthetic takes and Playwright locators for the studio's tests."""

import numpy as np

import kinelex as kx
from kinelex.simulate import catalogue

HTML_LABEL = "<img src=x onerror=alert(1)></script>"
_PHASE = np.linspace(0, 1, 16)
STROKE_TEMPLATES = frozendict(
    circle=np.c_[np.cos(6.2 * _PHASE), np.sin(6.2 * _PHASE)],
    swipe=np.c_[2 * _PHASE - 1, 0 * _PHASE],
    vee=np.c_[2 * _PHASE - 1, 1 - 4 * abs(_PHASE - 0.5)],
    zigzag=np.c_[np.resize([-1, 1], 16), 1 - 2 * _PHASE],
)


def generate_stroke(label, seed):
    """Return points of shape (16, 2), in pixels."""
    rng = np.random.default_rng(seed)
    return STROKE_TEMPLATES[label] * rng.uniform(85, 115, 2) + rng.normal(0, 2, (16, 2))


def create_stroke_takes(labels=("circle", "swipe", "vee"), takes_per_label=6):
    return [
        kx.Take(
            generate_stroke(label, index),
            ["cursor"],
            label=label,
            person=f"p{index % 3}",
            name=f"{label}{index}",
        )
        for label in labels
        for index in range(takes_per_label)
    ]


def create_shape_takes(labels=("2", "v", "u", "b", "l", "y"), **options):
    return [take for take in catalogue("asl", people=3, takes=8, **options) if take.label in labels]


def get_button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def get_link(page, name):
    return page.get_by_role("link", name=name, exact=True)
