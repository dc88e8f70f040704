"""What every engine over a vendor's library does with a case."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, ClassVar

from opval.engines.common.parameters import unread
from opval.engines.common.protocol import Accepts, Engine, Kernel
from opval.errors import LibraryError, Unsupported
from opval.numerics.formats import F32
from opval.numerics.layout import ANY, ROW_MAJOR
from opval.ops.common.attributes import FusedCase
from opval.ops.common.case import Case
from opval.registry import Table


class Declined(Unsupported):
    """A library's own answer that it has no kernel for a problem."""


class LibraryEngine(Engine):
    """An engine with a module for each driver.

    `KEYS` here names the parameters that it honours for every driver, and `KEYS` in a module those
    of that driver. A case that sets any other is skipped, since it would run as another problem.
    """

    drivers: ClassVar[Table[Any]]
    KEYS: ClassVar[str] = "shape dtype layout"
    TAKES_ZERO_STRIDES: ClassVar[bool] = False

    @abstractmethod
    def build(self, case: Case, accepts: Accepts, owner: ExitStack) -> Kernel:
        """Raises Declined for the library, and NoneAccepted once `accepts` has had every name."""

    def documents(self, case: Case) -> bool:
        """Whether the vendor says that the library takes the case. By default, plain f32."""
        if isinstance(case, FusedCase) and (case.post_ops or case.quantities):
            return False
        if (
            case.given.keys() & {"saturate", "runtime", "sparse", "dropout", "dw"}
            or case.rare_values
        ):
            return False
        tensors = case.tensors.values()
        return all(t.size and t.format is F32 and t.tag in (ANY, ROW_MAJOR) for t in tensors)

    def prepare(self, case: Case) -> AbstractContextManager[Kernel]:
        return self.prepare_first(case, lambda name: True)

    @contextmanager
    def prepare_first(self, case: Case, accepts: Accepts) -> Iterator[Kernel]:
        name = self.info.name
        if case.driver not in self.drivers:
            raise Unsupported(f"the {name} engine has no {case.driver}")
        own = getattr(self.drivers[case.driver], "KEYS", "")
        if keys := unread(case, f"{self.KEYS} {own}".split()):
            raise Unsupported(f"the {name} engine's {case.driver} takes no {', '.join(keys)}")
        if case.has_zero_strides and not self.TAKES_ZERO_STRIDES:
            raise Unsupported(f"the {name} engine takes no stride of 0")
        with ExitStack() as owner:
            try:
                kernel = self.build(case, accepts, owner)
            except Declined as error:
                # The fault may be the library's or the binding's. It is never a skip.
                if self.documents(case):
                    raise LibraryError(f"{error}, though its vendor documents this case") from None
                raise Declined(f"{error} for {case.driver} {case.texts['dtype']}") from None
            yield kernel
