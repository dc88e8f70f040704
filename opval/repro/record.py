"""The process that loads the library, and writes one reproducer."""

import importlib
import pickle
import sys

lazy import numpy as np

from opval.errors import BadInput, EngineUnavailable, Unsupported
from opval.repro.request import Request


def main() -> None:
    request: Request = pickle.load(sys.stdin.buffer)
    try:
        engine = request.settings.open_engine()
        with np.errstate(all="ignore"):
            importlib.import_module(f"opval.repro.{engine.info.name}").write(request, engine)
    except (BadInput, EngineUnavailable, Unsupported) as error:
        request.path.unlink(missing_ok=True)
        sys.exit(str(error))


if __name__ == "__main__":
    main()
