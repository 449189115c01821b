class Error(Exception):
    """Some work failed. What was finished is kept."""


class InputError(Error, ValueError):
    """A mistake in the arguments, the data or the model."""


class Stopped(Error):
    """The job was stopped from outside. The same call resumes it."""
