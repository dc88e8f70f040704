"""Memory descriptors as a log has them, such as `src:f32:a:blocked:aBcd16b::f0`."""

import re
from typing import NamedTuple

from opval.errors import BadInput
from opval.ops.common.benchdnn.skips import not_modelled
from opval.ops.common.benchdnn.values import layout

# Older releases join the name and the type with `_`, and the oldest have no field for strides.
_DESCRIPTOR = re.compile(
    r"(?P<name>[a-z_]+?)[_:](?P<type>undef|boolean|e8m0|b?f\d+(?:_e\dm\d)?|[su]\d+)"
    r":(?P<properties>[apo0]*):(?P<kind>\w+):(?P<tag>[\w*]*)(?::(?P<strides>[-\dx*]*))?"
    r"(?::f(?P<flags>\d+)(?P<extra>(?::\w+?[\d.]+)*?))?:?(?:_mask(?P<mask>\d+))?"
)


class Descriptor(NamedTuple):
    name: str
    type: str
    kind: str
    tag: str
    strides: str
    was_any: bool  # whether the program left the layout to the library
    has_extra: bool  # whether it holds more than elements, as int8 weights may
    extra: str
    mask: str  # of matmul's bias

    @property
    def layout(self) -> str:
        if self.kind != "blocked":
            raise not_modelled(f"memory of the kind {self.kind}")
        if "*" in self.tag + self.strides:
            raise not_modelled("a call whose log lacks its sizes or strides")
        if not (self.strides and self.tag.islower() and self.tag.isalpha()):
            if self.strides:
                raise not_modelled("a blocked layout with gaps")
            return layout(self.tag, len(re.sub(r"\d+[a-l]", "", self.tag)))
        return self.strides

    @property
    def asked_layout(self) -> str:
        """For a product's tensor. A layout that is not plain data was the library's choice."""
        is_private = self.has_extra or self.kind in ("wino", "rnn_packed", "opaque", "any")
        return "any" if self.was_any or is_private else self.layout


def read_descriptors(text: str) -> list[Descriptor]:
    """Without those of the tensors that the call lacks."""
    descriptors = []
    for word in text.split():
        if not (found := _DESCRIPTOR.fullmatch(word)):
            raise BadInput(f"{word!r} is not a memory descriptor")
        part = found.groupdict("")
        descriptors.append(
            Descriptor(
                name=part["name"],
                type=part["type"],
                kind=part["kind"],
                tag=part["tag"],
                strides=part["strides"],
                was_any="a" in part["properties"],
                has_extra=part["flags"] not in ("", "0"),
                extra=part["extra"],
                mask=part["mask"],
            )
        )
    return [each for each in descriptors if each.type != "undef"]
