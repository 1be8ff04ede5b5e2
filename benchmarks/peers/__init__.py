"""The contenders of the training benchmark. Each is imported only in a process of its own."""
