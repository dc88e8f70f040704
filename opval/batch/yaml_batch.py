"""opval's own batch files."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from math import prod
from pathlib import Path
from typing import Any

from yaml.nodes import MappingNode, Node, ScalarNode

from opval.batch.document import Document, Fields
from opval.batch.golden import with_files_found
from opval.batch.limits import MAX_CASES
from opval.errors import BadInput
from opval.ops.common.case import Case, parse_case
from opval.ops.common.files import FILES
from opval.ops.common.text import whole_number
from opval.registry import drivers


def read_batch(path: Path, golden_dir: str = "") -> Iterator[tuple[str, Case]]:
    """Each case with the name of its entry. Its files are beside the batch, or in `golden_dir`."""
    document = Document(path)
    top = document.top("cases", optional=["driver", "defaults"])
    with document.at(document.root):
        shared = document.fields(top["defaults"][1]) if "defaults" in top else {}
        if "driver" in top:
            shared.setdefault("driver", top["driver"])
        nodes = document.items(top["cases"][1])
        # A bare value is a case's whole text.
        entries = [
            (node, None if isinstance(node, ScalarNode) else shared | document.fields(node))
            for node in nodes
        ]
    total, folder = 0, path.parent
    for node, fields in entries:
        total += prod(len(document.choices(value)) for _, value in (fields or {}).values())
        if total > MAX_CASES:
            raise document.error(node, f"the file expands to more than {MAX_CASES:,} cases")
    for node, fields in entries:
        with document.at(node):
            named: Iterable[tuple[str, Case]] = (
                [("", parse_case(document.text(node)))]
                if fields is None
                else _expand(document, fields)
            )
            for name, case in named:
                yield name, with_files_found(case, folder, golden_dir)


def _expand(document: Document, fields: Fields) -> Iterator[tuple[str, Case]]:
    name = document.text(fields.pop("name")[1]) if "name" in fields else ""
    if "calls" in fields:  # how often a captured program made the call; only for the reader
        whole_number(1).parse(document.text(fields.pop("calls")[1]))
    if "driver" not in fields:
        raise BadInput("'driver' is missing, both here and at the top of the file")
    _, driver = fields.pop("driver")
    with document.at(driver):
        kind = drivers[document.text(driver).lower()]
    columns = []
    for key, (key_node, node) in fields.items():
        with document.at(key_node):
            kind.parameter(key)
        columns.append([_value(document, kind, key, choice) for choice in document.choices(node)])
    for row in product(*columns):
        values = dict(zip(fields, row, strict=True))
        try:
            case = kind.from_values(values)
        except BadInput as error:
            given = " ".join(f"{k}={kind.parameter(k).codec.show(v)}" for k, v in values.items())
            raise BadInput(f"{error} (in {kind.driver} {given})") from None
        yield name, case


def _value(document: Document, kind: type[Case], key: str, node: Node) -> Any:
    if key in ("inputs", "golden"):  # paths as typed: one, or one for each tensor by name
        named = document.fields(node) if isinstance(node, MappingNode) else {"": (node, node)}
        files = tuple((role, document.text(path)) for role, (_, path) in named.items())
        return kind.parse_value(key, FILES.show(files))
    text = document.text(node)
    if "," in text:
        raise document.error(node, f"{key}: several values go in brackets, as [{text}]")
    with document.at(node):
        return kind.parse_value(key, "".join(text.split()) if _is_spaced_out(text) else text)


def _is_spaced_out(text: str) -> bool:
    """Whether its only spaces stand beside a separator, as in `relu + sum` or `2 x 3`."""
    words = text.split()
    return all(a[-1] in "+:" or b[0] in "+:" or "x" in (a, b) for a, b in pairwise(words))
