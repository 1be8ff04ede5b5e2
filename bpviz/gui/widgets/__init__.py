"""Parts that several panels and dialogs are built from."""
