"""Cases from the spaces that `opval explore` draws from."""

from opval.explore.spaces import spaces
from opval.explore.steering import Steering

DRIVERS = spaces.names()


def random_cases(driver, count, seed=0):
    steering = Steering(driver, seed)
    return [str(steering.draw()) for _ in range(count)]
