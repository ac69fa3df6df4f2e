"""Named random streams, from Blackman and Vigna's xoshiro128++."""

from hashlib import blake2s, shake_128
from struct import pack
from typing import Final, TypeVar

from librt.strings import read_u32_le
from mypy_extensions import i64, mypyc_attr

T = TypeVar("T")

_WORD: Final = 0xFFFFFFFF


@mypyc_attr(acyclic=True)
class Stream:
    """A sequence of random numbers, from 16 bytes of state. Get one from `Seed.stream`."""

    # The slots and the type checks make the interpreted classes as strict as the compiled ones.
    __slots__ = ("_s0", "_s1", "_s2", "_s3")

    def __init__(self, state: bytes, start: i64 = 0) -> None:
        self._s0 = i64(read_u32_le(state, start))
        self._s1 = i64(read_u32_le(state, start + 4))
        self._s2 = i64(read_u32_le(state, start + 8))
        self._s3 = i64(read_u32_le(state, start + 12))

    def __init_subclass__(cls) -> None:
        raise TypeError("Stream cannot be subclassed")

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return Stream, (pack("<4I", self._s0, self._s1, self._s2, self._s3),)

    def word(self) -> i64:
        """The next 32 bits."""
        s0 = self._s0
        s1 = self._s1
        total = (s0 + self._s3) & _WORD
        s2 = self._s2 ^ s0
        s3 = self._s3 ^ s1
        self._s0 = s0 ^ s3
        self._s1 = s1 ^ s2
        self._s2 = s2 ^ ((s1 << 9) & _WORD)
        self._s3 = ((s3 << 11) | (s3 >> 21)) & _WORD
        return (((total << 7) | (total >> 25)) + s0) & _WORD

    def random(self) -> float:
        """Uniform between 0 and 1, and never either: the middle of one of 2^32 equal steps."""
        word: int = self.word()
        return (word + 0.5) * (1.0 / 4294967296.0)

    def below(self, count: i64) -> i64:
        """A whole number from 0 to `count` - 1, each exactly as likely (Lemire's method)."""
        if not 0 < count <= 0x7FFFFFFF:
            raise ValueError(f"count must be from 1 to 2^31 - 1, not {count}")
        product = self.word() * count
        if product & _WORD < count:
            uneven = (_WORD + 1 - count) % count
            while product & _WORD < uneven:
                product = self.word() * count
        return product >> 32

    def chance(self, probability: float) -> bool:
        """True with this probability. A certain outcome draws nothing."""
        if probability <= 0.0:
            return False
        return probability >= 1.0 or self.random() < probability

    def weighted(self, weights: list[float]) -> int:
        """An index, as likely as its weight; -1 if no weight is above 0."""
        if not isinstance(weights, list):
            raise TypeError(f"weights are a list, not {type(weights).__name__}")
        total = 0.0
        for weight in weights:
            if weight > 0.0:
                total += weight
        chosen = -1
        if total > 0.0:
            left = self.random() * total
            for index, weight in enumerate(weights):
                if weight > 0.0:
                    chosen = index
                    left -= weight
                    if left < 0.0:
                        break
        return chosen

    def shuffle(self, items: list[T]) -> None:
        """Put a list in random order, each order as likely."""
        if not isinstance(items, list):
            raise TypeError(f"only a list can be shuffled, not {type(items).__name__}")
        for index in range(len(items) - 1, 0, -1):
            other = self.below(index + 1)
            items[index], items[other] = items[other], items[index]


class Seed:
    """The root of a run's randomness. A stream's state is a hash of the seed and its name, so no two are related."""

    __slots__ = ("_prefix",)

    def __init__(self, value: int | str) -> None:
        if not isinstance(value, int) and not isinstance(value, str):
            raise TypeError(f"a seed is of type int or str, not {value!r}")
        # The seed 7 and the seed "7" are one seed, since a command line cannot tell them apart.
        text = str(value)
        self._prefix = f"{len(text)}:{text}/"

    def __init_subclass__(cls) -> None:
        raise TypeError("Seed cannot be subclassed")

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return Seed, (self._prefix.partition(":")[2][:-1],)

    def stream(self, name: str) -> Stream:
        """A new stream at its start: the same seed and name always give the same numbers."""
        return Stream(blake2s((self._prefix + name).encode()).digest())

    def streams(self, name: str, count: int) -> list[Stream]:
        """A family of unrelated streams, for the cost of one hash. The nth is the same whatever the count."""
        states: bytes = shake_128((self._prefix + name).encode()).digest(16 * count)
        return [Stream(states, 16 * index) for index in range(count)]
