class InputError(ValueError):
    """Something the user gave us cannot be used. The message is one line, names the cause and, if it can, the fix."""
