"""The application's state and background work, with no Qt."""
