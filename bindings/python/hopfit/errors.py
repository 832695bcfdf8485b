"""What hopfit raises, and what it warns with."""


class HopfitError(Exception):
    """The base of hopfit's own errors."""


class InputError(HopfitError, ValueError):
    """The data, the model or an option is wrong. The message names the place and the remedy."""


class RunError(HopfitError, RuntimeError):
    """Sound input could not be carried through, as when a disk is full."""


class HopfitWarning(UserWarning):
    """A result that should not be used as it is."""
