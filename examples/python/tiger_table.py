"""Tiger by its probabilities, so that it is solved exactly: reckon solve tiger_table.py"""

EITHER = {"left": 0.5, "right": 0.5}


class Model:
    discount = 0.95
    actions = ("listen", "left", "right")

    def start_probabilities(self) -> dict[str, float]:
        return EITHER

    def transition_probabilities(self, tiger: str, action: str) -> dict[str, float]:
        return {tiger: 1} if action == "listen" else EITHER

    def observation_probabilities(self, action: str, tiger: str) -> dict[str, float]:
        return {side: 0.85 if side == tiger else 0.15 for side in EITHER} if action == "listen" else EITHER

    def reward(self, tiger: str, action: str, _: str) -> float:
        return -1 if action == "listen" else -100 if action == tiger else 10
