"""What a report holds when the run is a forecast."""
