"""When two spellings of an ID or a code are the same one."""


def loose(code: str) -> str:
    """What is left of a code when Excel has dropped its leading zeros, and letter case is ignored."""
    return code.lstrip("0") if code.isdigit() else code.casefold()
