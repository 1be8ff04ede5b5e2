"""The shape of a network, where its weights lie, and running it on rows of numbers."""
