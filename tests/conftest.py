import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support.command import opval_with_records

MET_RELEASES = ("3.0.0", "3.1.0", "3.2.0", "3.11.1", "3.12.0", "3.12.1", "3.13.4")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def libdnnl():
    """The library that $OPVAL_TEST_LIBDNNL names, or else the one in this environment."""
    if named := os.environ.get("OPVAL_TEST_LIBDNNL"):
        return Path(named)
    if not (path := Path(sys.prefix, "lib", "libdnnl.so.3")).exists():
        pytest.skip("no libdnnl here: Intel has a wheel only for x86-64 Linux")
    return path


@pytest.fixture(scope="session")
def met_onednn(libdnnl):
    """The flags for it, if it is a release of which opval's list tells what it does."""
    flags = ["--engine=onednn", f"--library={libdnnl}"]
    about = opval_with_records(*flags, "--test=").records[0]
    if about["version"] not in MET_RELEASES or not about["isa"]:
        pytest.skip("opval has not met this release on this kind of processor")
    return flags
