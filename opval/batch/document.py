"""YAML as it was typed: every value stays text, and every error has its file and line."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from yaml.composer import Composer
from yaml.cyaml import CParser  # type: ignore[attr-defined]
from yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from yaml.resolver import BaseResolver

from opval.batch.limits import MAX_FILE_BYTES
from opval.errors import BadInput, unknown

FORMAT_VERSION = 1  # of a batch
_MAX_KEYS = 100

# Each key's own node, for its line, and its value.
type Fields = dict[str, tuple[Node, Node]]


class _Reader(Composer, CParser, BaseResolver):
    """libyaml's parser under Python's composer, which survives any depth of nesting."""

    def __init__(self, data: bytes) -> None:
        CParser.__init__(self, data)
        Composer.__init__(self)
        BaseResolver.__init__(self)


class _Located(BadInput):
    pass


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.version = 1  # of its format, once `top` has read it
        self._merged: dict[int, Fields | None] = {}
        try:
            with path.open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise BadInput(f"{path}: {error.strerror}") from None
        if len(data) > MAX_FILE_BYTES:
            raise BadInput(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        try:
            root = _Reader(data).get_single_node()
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            cause = ", ".join(filter(None, [error.context, error.problem]))
            raise BadInput(f"{path}:{line}: not YAML: {cause}") from None
        except yaml.reader.ReaderError as error:
            line = data.count(b"\n", 0, error.position) + 1
            raise BadInput(f"{path}:{line}: not UTF-8 text: {error.reason}") from None
        except RecursionError:
            raise BadInput(f"{path}:1: nested too deeply") from None
        if root is None:
            raise BadInput(f"{path}:1: the file is empty")
        self.root: Node = root

    @contextmanager
    def at(self, node: Node) -> Iterator[None]:
        """Give the line of `node` to any error that has none yet."""
        try:
            yield
        except _Located:
            raise
        except BadInput as error:
            raise self.error(node, str(error)) from None
        except RecursionError:
            raise self.error(node, "nested too deeply") from None

    def error(self, node: Node, cause: str) -> BadInput:
        mark: Any = node.start_mark
        return _Located(f"{self.path}:{mark.line + 1}: {cause}")

    def top(self, required: str, optional: Collection[str], newest: int = FORMAT_VERSION) -> Fields:
        with self.at(self.root):
            fields = self.fields(self.root, [required, "version", *optional])
        if "version" in fields:
            node, versions = fields["version"][1], [str(n + 1) for n in range(newest)]
            if self.text(node) not in versions:
                raise self.error(node, f"this opval reads version {' and '.join(versions)}")
            self.version = int(self.text(node))
        if required not in fields:
            raise self.error(self.root, f"{required!r} is missing")
        return fields

    def fields(self, node: Node, allowed: Collection[str] | None = None) -> Fields:
        fields = self._merge(node)
        for name, (key, _) in fields.items():
            if allowed is not None and name not in allowed:
                raise self.error(key, str(unknown("key", name, allowed)))
        return dict(fields)

    def _merge(self, node: Node) -> Fields:
        if not isinstance(node, MappingNode):
            raise self.error(node, "expected `key: value` lines here")
        if id(node) in self._merged:
            if (known := self._merged[id(node)]) is None:
                raise self.error(node, "a mapping is merged into itself")
            return known
        self._merged[id(node)] = None
        fields: Fields = {}
        for key, value in node.value:
            if (name := self.text(key).lower()) in fields:
                first: Any = fields[name][0].start_mark
                raise self.error(key, f"{name!r} is repeated; it is also on line {first.line + 1}")
            fields[name] = key, value
        if merge := fields.pop("<<", None):
            for source in merge[1].value if isinstance(merge[1], SequenceNode) else [merge[1]]:
                fields = self._merge(source) | fields
        if len(fields) > _MAX_KEYS:
            raise self.error(node, f"more than {_MAX_KEYS} keys")
        self._merged[id(node)] = fields
        return fields

    def items(self, node: Node) -> list[Node]:
        if not isinstance(node, SequenceNode):
            raise self.error(node, "expected a list here, each entry starting with `- `")
        return list(node.value)

    def text(self, node: Node) -> str:
        if isinstance(node, MappingNode):
            raise self.error(node, "expected a value here; write `a:b` with no space, or quote it")
        if not isinstance(node, ScalarNode):
            raise self.error(node, "expected one value here, not a list")
        if not (text := str(node.value).strip()):
            raise self.error(node, "a value is missing")
        return text

    def choices(self, node: Node) -> list[Node]:
        """A list's entries, or the one value."""
        if not isinstance(node, SequenceNode):
            return [node]
        if not node.value:
            raise self.error(node, "an empty list leaves nothing to run")
        return list(node.value)

    def texts(self, node: Node) -> list[str]:
        return [self.text(choice) for choice in self.choices(node)]
