"""Which case to try next: toward implementations seen least, away from what is declined."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from glob import has_magic
from random import Random

from opval.errors import BadInput
from opval.explore.spaces import spaces
from opval.explore.traits import traits
from opval.ops.common.case import Case, parse_case
from opval.results import Result

_TRIES = 2000
_PARENTS = 32  # kept for each implementation
_THREAD_COUNTS = (2, 2, 3, 4, 7)


def _by_key(words: list[str]) -> dict[str, str]:
    return {word.partition("=")[0]: word for word in words}


class Steering:
    """Its draws depend only on the seed and on the results that it has been told."""

    def __init__(
        self,
        driver: str,
        seed: int,
        varies_threads: bool = False,
        limits: Sequence[Mapping[str, list[str]]] = (),
    ) -> None:
        """`limits` has, for each kernel that states them, the texts or globs that it takes."""
        self._driver, self._varies_threads, self._limits = driver, varies_threads, limits
        self._space, self._rng = spaces[driver], Random(f"{driver} {seed}")
        self._drawn: set[int] = set()
        self._tried: Counter[str] = Counter()  # by trait
        self._taken: Counter[str] = Counter()
        self._parents: defaultdict[str, deque[str]] = defaultdict(lambda: deque(maxlen=_PARENTS))
        self.implementations: Counter[str] = Counter()

    def draw(self) -> Case | None:
        """A case that it has not given before; None if the space seems to hold no more."""
        rng, parent, refusal, valid = self._rng, self._parent(), "", 0
        for attempt in range(_TRIES):
            words = self._space(rng).split()
            if self._varies_threads and rng.random() < 0.1:
                words.append(f"threads={rng.choice(_THREAD_COUNTS)}")
            if parent and attempt < 8:
                words = self._crossed(parent, words)
            if self._limits:
                words = self._within(rng.choice(self._limits), words)
            try:
                case = parse_case(" ".join([self._driver, *words]))
            except BadInput as error:
                refusal = str(error)
                continue
            valid += 1
            if (mark := hash(str(case))) not in self._drawn and rng.random() < self._promise(case):
                self._drawn.add(mark)
                return case
        if not valid:
            raise BadInput(f"the space of {self._driver} gives no valid case: {refusal}")
        return None

    def learn(self, case: Case, result: Result) -> None:
        self._tried.update(found := traits(case))
        if not result.skip_reason:
            self._taken.update(found)
            self.implementations[result.implementation] += 1
            self._parents[result.implementation].append(result.task.text)

    def _parent(self) -> str:
        """For half of the draws, an earlier case to vary."""
        seen = self.implementations
        if len(seen) < 2 or self._rng.random() < 0.5:
            return ""
        (rare,) = self._rng.choices(list(seen), [1 / count for count in seen.values()])
        return self._rng.choice(self._parents[rare])

    def _crossed(self, parent: str, words: list[str]) -> list[str]:
        """The parent, with about a third of its parameters taken from `words`."""
        old, new = _by_key(parent.split()[1:]), _by_key(words)
        chosen = ((new if self._rng.random() < 0.35 else old).get(key) for key in old | new)
        return list(filter(None, chosen))

    def _within(self, limit: Mapping[str, list[str]], words: list[str]) -> list[str]:
        fixed = {
            key: f"{key}={self._rng.choice(texts)}"
            for key, texts in limit.items()
            if texts and not any(map(has_magic, texts))
        }
        return list((_by_key(words) | fixed).values())

    def _promise(self, case: Case) -> float:
        """The chance to keep it. Never 0, since an engine may take a trait in other company."""
        shares = ((self._taken[each] + 1) / (self._tried[each] + 1) for each in traits(case))
        return 0.05 + 3 * min(shares, default=1)
