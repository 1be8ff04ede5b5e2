"""What the window and the report draw alike. It knows nothing of pixels or of Qt."""
