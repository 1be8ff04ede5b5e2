import numpy as np


def stays_in_range(values: np.ndarray) -> bool:
    """Whether the last third keeps to the range of what came before."""
    early, late = np.split(values, [len(values) * 2 // 3])
    return len(early) > 0 and bool(np.mean((early.min() <= late) & (late <= early.max())) > 0.9)
