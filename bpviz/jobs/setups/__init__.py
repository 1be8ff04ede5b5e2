"""A state of the window as plain data: what a shared line holds, and each step of a lesson."""
