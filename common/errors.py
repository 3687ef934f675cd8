"""The one way a rule says no."""


class Refusal(Exception):
    """A request that cannot be carried out, in words for the person who made it.

    Pages show it, the API answers 400 with it, and commands print it without a traceback.
    """

    def __init__(self, *reasons: object) -> None:
        self.reasons = [str(reason) for reason in reasons]
        super().__init__(*self.reasons)

    def __str__(self) -> str:
        return "\n".join(self.reasons)
