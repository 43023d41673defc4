"""Dynamic time warping. `dtw` is the public interface, and the other modules are Numba kernels."""
