"""The error that reaches people as a message, not as a traceback."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""
