"""What the package raises and warns of."""

import inspect
import warnings


class InputError(ValueError):
    """A fault in a grammar, table or option. The message names the place and the cause."""


class RunWarning(UserWarning):
    """What the program would print as a warning, such as a run that has not converged."""


def warn(message: str) -> None:
    """Points at the nearest line outside this package, however deep the call is."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, RunWarning, stacklevel=level)
