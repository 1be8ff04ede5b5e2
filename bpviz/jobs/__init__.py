"""What the window, the command line and Python all do: open, change, resume, predict, sweep."""
