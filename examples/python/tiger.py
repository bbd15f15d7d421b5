"""Tiger, from Kaelbling, Littman and Cassandra (1998): reckon run tiger.py"""

from random import Random


class Model:
    discount = 0.95
    actions = ("listen", "left", "right")

    def initial(self, rng: Random) -> str:
        return "left" if rng.random() < 0.5 else "right"

    def step(self, tiger: str, action: str, rng: Random) -> tuple[str, str, float, bool]:
        if action == "listen":
            other = "right" if tiger == "left" else "left"
            return tiger, tiger if rng.random() < 0.85 else other, -1, False
        reward = -100 if action == tiger else 10
        return self.initial(rng), self.initial(rng), reward, False
