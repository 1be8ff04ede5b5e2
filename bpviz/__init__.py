"""Watch a back-propagation network learn from your own data, and see every number."""

__version__ = "0.1.0"
