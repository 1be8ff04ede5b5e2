"""Errors meant for users: each message says what is wrong, where, and how to mend it."""


class BpvizError(Exception):
    """Shown to the user as it stands, without a traceback."""


class InputError(BpvizError, ValueError):
    """A file, a setting or a request that cannot be used."""


class KeptFileError(InputError):
    """An output would replace a file that is kept unless the user insists."""


class WriteError(BpvizError, OSError):
    """A file could not be written. Any earlier file of that name is intact."""


class Cancelled(BpvizError):
    """Raised by a progress callback to abandon the work that called it."""
