"""Pure functions that turn a run into things to draw or print."""
