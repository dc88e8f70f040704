"""Why a well-formed benchdnn case is not run."""


class Skip(Exception):
    """The message is the reason."""


def not_modelled(what: str) -> Skip:
    return Skip(f"opval does not model {what}")


def invalid_if(condition: object, what: str) -> None:
    if condition:
        raise Skip(f"benchdnn skips {what} as invalid")
