"""Prints the steps a CPU second of a bare loop over a model's step: python bare.py MODEL.py"""

import random
import runpy
import sys
import time

STEPS = 1_000_000


def main() -> None:
    model = runpy.run_path(sys.argv[1])["Model"]()
    rng = random.Random(1)
    actions = rng.choices(model.actions, k=STEPS)
    state = model.initial(rng)
    began = time.process_time()
    for action in actions:
        state, _, _, done = model.step(state, action, rng)
        if done:
            state = model.initial(rng)
    print(round(STEPS / (time.process_time() - began)))


if __name__ == "__main__":
    main()
