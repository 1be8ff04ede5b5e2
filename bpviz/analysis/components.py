"""Principal components."""

import numpy as np


def principal_axes(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Directions in which the rows vary independently, and the sum of squares along each."""
    wide = sample.shape[1] > len(sample)
    sizes, vectors = np.linalg.eigh(sample @ sample.T if wide else sample.T @ sample)
    real = sizes > max(sizes[-1], 0) * 1e-12
    sizes, vectors = sizes[real], vectors[:, real]
    return (sample.T @ vectors / np.sqrt(sizes) if wide else vectors), sizes
