"""A case: one concrete problem, immutable, with one canonical text that replays it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from enum import Flag, auto
from functools import cache, cached_property, lru_cache
from math import prod
from typing import Any, ClassVar, NamedTuple, Self

from opval.errors import BadInput, unknown
from opval.numerics.formats import BOOL, U32, Format
from opval.numerics.layout import ROW_MAJOR, Layout, Shape, Tag
from opval.ops.common.files import FILES, REAL, Files, by_role
from opval.ops.common.implementations import PATTERNS
from opval.ops.common.overflow import MODES, check_overflow
from opval.ops.common.text import FLAG, Codec, one_of, optional, show_shape, whole_number
from opval.registry import drivers
from opval.results import Fill


class Access(Flag):
    READ = auto()
    WRITE = auto()


class Tensor(NamedTuple):
    shape: Shape
    format: Format
    tag: Tag = ROW_MAJOR
    access: Access = Access.READ

    @property
    def layout(self) -> Layout:
        return self.tag.layout(self.shape)

    @property
    def size(self) -> int:
        return prod(self.shape)

    def used_for(self, access: Access) -> Tensor:
        return Tensor(self.shape, self.format, self.tag, access)


@dataclass(frozen=True)
class Parameter:
    codec: Codec[Any]
    default: str | None
    default_value: object


def _remembering[T](show: Callable[[T], str]) -> Callable[[T], str]:
    """By identity, since hashing a chain of post-ops costs as much as writing it out."""
    shown: dict[int, tuple[T, str]] = {}

    def remembered(value: T) -> str:
        if not (entry := shown.get(id(value))):
            if len(shown) > 1024:
                shown.clear()
            entry = shown[id(value)] = value, show(value)
        return entry[1]

    return remembered


def param[T](codec: Codec[T], default: str | None = None) -> T:
    """Declare a field of a case. The default is canonical text, and is left out of a case's."""
    # The cases of a batch repeat the same few texts.
    cached = Codec(lru_cache(1024)(codec.parse), _remembering(codec.show))
    value = MISSING if default is None else codec.parse(default)
    declared: Any = field(default=value, metadata={"parameter": Parameter(cached, default, value)})
    return declared


def _parse_word(text: str) -> str:
    if not (text.isascii() and text.isidentifier()):
        raise BadInput(f"{text!r} is not a name such as avx2")
    return text.lower()


_WORD = Codec(_parse_word)


@dataclass(frozen=True, kw_only=True)
class Case:
    driver: ClassVar[str]
    # Whether its reference is exact in every format, rather than built on f32 arithmetic.
    judges_any_format: ClassVar[bool] = False
    # Whether the padding of a tensor that it updates holds old data, rather than zeros.
    has_stale_padding: ClassVar[bool] = False

    threads: int = param(whole_number(0, 1024), "0")  # 0: as many as the run has
    # The instruction set to which the library is held, if its engine has such a setting.
    isa: str | None = param(optional(_WORD), "none")
    prefer_ymm: bool = param(FLAG, "false")  # oneDNN's hint to use half of each AVX-512 register
    # The engine's mode for results beyond the largest float. With one, its probe is checked too.
    overflow: str | None = param(optional(one_of("overflow mode", MODES)), "none")
    fill: str | None = param(optional(one_of("fill", list(Fill))), "none")  # the only one to run
    # The library's implementations to choose from, and to pass over.
    impl: tuple[str, ...] = param(PATTERNS, "none")
    skip_impl: tuple[str, ...] = param(PATTERNS, "none")
    # Files in place of the fills; and in place of the reference, with their tolerance.
    inputs: Files = param(FILES, "none")
    golden: Files = param(FILES, "none")
    rtol: float = param(REAL, "0")
    atol: float = param(REAL, "0")
    ulp: int = param(whole_number(0), "0")

    def declare(self) -> dict[str, Tensor]:
        """Every tensor by role. Raises BadInput for an impossible problem."""
        raise NotImplementedError

    def __post_init__(self) -> None:
        for role, tensor in self.tensors.items():
            try:
                if tensor.layout.is_broadcast and Access.WRITE in tensor.access:
                    raise BadInput("only an input can have a stride of 0")
            except BadInput as error:
                raise BadInput(f"{role} ({show_shape(tensor.shape)}): {error}") from None
            if not (
                self.judges_any_format or role == "group_scale" or _suits_f32_arithmetic(tensor)
            ):
                raise BadInput(
                    f"{self.driver} cannot judge {role} as {tensor.format}: its reference assumes "
                    "f32 arithmetic; cast and where take every type"
                )
        if self.overflow:
            check_overflow(self.driver, self.given, [t.format for t in self.tensors.values()])
        if (self.rtol or self.atol or self.ulp) and not self.golden:
            raise BadInput(
                "rtol, atol and ulp are for golden files; the reference sets its own bounds"
            )

    @property
    def has_files(self) -> bool:
        return bool(self.inputs or self.golden)

    @cached_property
    def has_zero_strides(self) -> bool:
        return any(tensor.layout.is_broadcast for tensor in self.tensors.values())

    @property
    def has_own_data(self) -> bool:
        """Whether its files hold a user's data, rather than that of one of the fills."""
        return bool(self.golden or (self.inputs and not self.fill))

    @property
    def may_have_equal_terms(self) -> bool:
        """Whether a sum may add one value many times, and round the same way each time."""
        return self.has_own_data or self.has_zero_strides

    @property
    def input_files(self) -> dict[str, str]:
        return by_role(self.inputs, self._roles(Access.READ), "inputs")

    @property
    def golden_files(self) -> dict[str, str]:
        return by_role(self.golden, self._roles(Access.WRITE), "golden") if self.golden else {}

    def _roles(self, access: Access) -> list[str]:
        return [role for role, tensor in self.tensors.items() if access in tensor.access]

    @cached_property
    def tensors(self) -> Mapping[str, Tensor]:
        return self.declare()

    @property
    def aliases(self) -> Mapping[str, str]:
        """Outputs that are computed in place, each with the input whose memory it takes."""
        return {}

    @property
    def rare_values(self) -> list[str]:
        """Those that an engine may lack although it reads their parameter, as `key:value`."""
        return []

    @cached_property
    def is_empty(self) -> bool:
        """Whether there is nothing to compute, so that only the guards can be checked."""
        return not any(t.size for t in self.tensors.values() if Access.WRITE in t.access)

    @property
    def working_elements(self) -> int:
        """How many elements checking it holds at once."""
        return sum([prod(tensor.shape) for tensor in self.tensors.values()])

    @cached_property
    def texts(self) -> dict[str, str]:
        """Each parameter's canonical text, defaults included."""
        return self._default_texts() | self.given

    @cached_property
    def given(self) -> dict[str, str]:
        """The texts of the parameters that are not at their defaults."""
        values, parameters = self.__dict__, self.parameters()
        return {
            key: text
            for key in filter(values.__contains__, parameters)
            if values[key] is not (spec := parameters[key]).default_value
            and (text := spec.codec.show(values[key])) != spec.default
        }

    def __str__(self) -> str:
        return " ".join([self.driver, *map("=".join, self.given.items())])

    @classmethod
    @cache
    def _default_texts(cls) -> dict[str, str]:
        return {key: spec.default or "" for key, spec in cls.parameters().items()}

    @classmethod
    @cache
    def _required(cls) -> list[str]:
        return [key for key, spec in cls.parameters().items() if spec.default is None]

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter]:
        # Shape, then by name: a parameter that is added later changes no existing text.
        ordered = sorted(fields(cls), key=lambda entry: (entry.name != "shape", entry.name))
        return {entry.name: entry.metadata["parameter"] for entry in ordered}

    @classmethod
    def parameter(cls, key: str) -> Parameter:
        if key not in cls.parameters():
            raise unknown(f"{cls.driver} key", key, cls.parameters())
        return cls.parameters()[key]

    @classmethod
    def parse_value(cls, key: str, text: str) -> Any:
        codec = cls.parameter(key).codec
        try:
            return codec.parse(text)
        except BadInput as error:
            raise BadInput(f"{key}: {error}") from None

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        for key in cls._required():
            if key not in values:
                raise BadInput(f"{cls.driver} needs {key!r}")
        # Defaults stay with the class. `__init__` would set each of some thirty fields.
        case = object.__new__(cls)
        case.__dict__.update(values)
        case.__post_init__()
        return case


def _suits_f32_arithmetic(tensor: Tensor) -> bool:
    format = tensor.format
    if format.bits > 32 or format in (U32, BOOL):
        return False
    return format.has_zero or Access.WRITE not in tensor.access


def parse_case(text: str) -> Case:
    """Read `driver key=value ...`, with the keys in any order."""
    driver, *words = text.split() or [""]
    kind = drivers[driver.lower()]
    values = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise BadInput(f"{word!r} is not key=value")
        if (key := key.lower()) in values:
            raise BadInput(f"{key!r} is given twice")
        values[key] = kind.parse_value(key, value)
    return kind.from_values(values)


def broadcast(first: Shape, second: Shape, names: Sequence[str]) -> Shape:
    if first == second:
        return first
    pairs = list(zip(first, second, strict=False))
    if len(first) != len(second) or any(a != b and 1 not in (a, b) for a, b in pairs):
        raise BadInput(
            f"{names[0]} ({show_shape(first)}) and {names[1]} ({show_shape(second)}) do not "
            "broadcast: they need the same number of axes, each equal or 1"
        )
    return tuple(b if a == 1 else a for a, b in pairs)
