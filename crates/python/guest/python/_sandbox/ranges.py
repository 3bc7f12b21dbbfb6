"""`random` asks a range for its length, which this 32-bit build cannot give for one as plain as `range(10**10)`."""

import random
import sys
from collections.abc import Iterable, Sequence

from .host import provide

plain_choice, plain_sample = random.Random.choice, random.Random.sample


def long_length(population: object) -> int | None:
    if type(population) is range and population[sys.maxsize :]:
        return population.index(population[-1]) + 1
    return None


@provide(random.Random)
def choice[T](self: random.Random, seq: Sequence[T]) -> T:
    """Choose a random element from a non-empty sequence."""
    length = type(seq) is range and long_length(seq)
    return seq[self.randrange(length)] if length else plain_choice(self, seq)


@provide(random.Random)
def sample[T](self: random.Random, population: Sequence[T], k: int, *, counts: Iterable[int] | None = None) -> list[T]:
    """Choose k unique random elements from a population sequence."""
    length = long_length(population)
    if not length or counts is not None or k < 0:
        return plain_sample(self, population, k, counts=counts)
    positions: dict[int, None] = {}
    while len(positions) < k:
        positions[self.randrange(length)] = None
    return [population[position] for position in positions]


random.choice, random.sample = random._inst.choice, random._inst.sample
