"""One of benchdnn's drivers, and what its options mean whatever the sizes of the problem."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from opval.errors import BadInput
from opval.ops.common.benchdnn import attributes
from opval.ops.common.benchdnn.options import GLOBAL, SHARED, Option
from opval.ops.common.benchdnn.problems import Frame, Syntax, Values
from opval.ops.common.benchdnn.skips import invalid_if, not_modelled
from opval.ops.common.benchdnn.values import layout
from opval.ops.common.implementations import pattern_for


class Row(dict[str, str]):
    """One value of each option."""

    def __init__(self, texts: Mapping[str, str], frame: Frame) -> None:
        super().__init__(texts)
        self.frame = frame

    @property
    def has_sum(self) -> bool:
        return any(step[0] == "sum" for step in attributes.post_ops(self["attr-post-ops"]))

    @property
    def zero_points(self) -> Collection[str]:
        return attributes.quantities(self["attr-zero-points"])

    def direction(self, weights: str = "bwd_data", data: str = "bwd_data") -> str:
        """The arguments are the case's names for the passes with and without the weights."""
        if self["dir"].startswith("FWD"):
            return "fwd" if self["dir"] == "FWD_I" else "fwd_train"
        return data if self["dir"] == "BWD_D" else weights

    def layouts(
        self, tags: Sequence[str], unset: Sequence[str] = (), ranks: Sequence[int] = ()
    ) -> list[str]:
        """`--strides` may stand only for a tag that is left as it is in `unset`."""
        found = list(map(layout, tags, ranks or [self.frame.rank] * len(tags), strict=True))
        for position, strides in enumerate(self.get("strides", "").split(":")):
            if strides:
                if tags[position] != unset[position]:
                    raise BadInput(f"a tensor has both the tag {tags[position]} and --strides")
                found[position] = strides
        return found


@dataclass(frozen=True, eq=False)
class Driver:
    own_options: Mapping[str, Option]
    problem: Syntax
    own_parameters: Callable[[Row], Values]  # all but those of the problem and of shared options
    old_names: Mapping[str, str] = frozendict()  # of options
    keeps_any: bool = (
        False  # whether a post-op's `any` gets other kernels than its one plain layout
    )

    @cached_property
    def options(self) -> dict[str, Option]:
        return {**self.own_options, **SHARED, **GLOBAL, **self.own_options}

    @cached_property
    def defaults(self) -> dict[str, str]:
        return {name: option.default for name, option in self.options.items()}

    def parameters(self, given: Mapping[str, str], frame: Frame) -> Values:
        """Of the options that are not at their defaults. Raises Skip, or BadInput."""
        for name, text in given.items():
            if not self.options[name].is_modelled:
                raise not_modelled(f"--{name}={text}")
        row = Row({**self.defaults, **given}, frame)
        found = self.own_parameters(row)
        if row.get("inplace") == "true":
            types, layouts = found["dtype"].split(":"), found["layout"].split(":")
            invalid_if(types[0] != types[-1], "--inplace with two types")
            invalid_if(layouts[-1] not in ("any", layouts[0]), "--inplace with two layouts")
            found["inplace"] = "true"
        if row["attr-fpmath"] != "strict" and "fpmath" not in found:
            raise not_modelled("--attr-fpmath for this driver")
        if row["cpu-isa-hints"] == "prefer_ymm":
            found["prefer_ymm"] = "true"
        if row["attr-deterministic"] == "true":
            found["deterministic"] = "true"
        if text := row["attr-post-ops"]:
            dst_type = found["dtype"].rpartition(":")[2]
            found["post_ops"] = attributes.post_ops_text(text, frame, dst_type, self.keeps_any)
        if text := row["attr-scales"]:
            found["scales"] = attributes.quantities_text(text, "1", frame)
        if text := row["attr-zero-points"]:
            found["zero_points"] = attributes.quantities_text(text, "0", frame)
        scope = "global-" if row["global-impl"] or row["global-skip-impl"] else ""
        found["impl"] = _name_parts(row[f"{scope}impl"])
        found["skip_impl"] = _name_parts(row[f"{scope}skip-impl"])
        return found


def _name_parts(text: str) -> str:
    """As globs. benchdnn looks for each part anywhere in an implementation's name."""
    return ",".join(f"*{pattern_for(part)}*" for part in re.split("[,'\"]", text) if part) or "none"
