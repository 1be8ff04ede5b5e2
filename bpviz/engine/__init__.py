"""Where a network's weights lie, and running the kernels on rows of numbers."""
