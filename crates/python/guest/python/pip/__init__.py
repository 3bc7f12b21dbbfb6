"""A small pip that installs pure-Python wheels. The build adds the `packaging` library as `_packaging`."""

#: The release of the real pip whose command line this follows.
__version__ = "25.0"


class PipError(Exception):
    """Ends the command with a message."""
