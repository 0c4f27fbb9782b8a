"""What gesteme raises and warns about when the cause lies in the user's input."""


class GestemeError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the remedy."""


class GestemeWarning(UserWarning):
    """Something was assumed or left out, and the user should know."""
