"""Batches by name: those that come with opval, or those of another folder like theirs."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel has them inside the package, and a checkout beside it.
FOLDER = next(p for p in (_PACKAGE / "batches", _PACKAGE.parent / "batches") if p.is_dir())


def is_yaml(path: Path) -> bool:
    """Any other batch is in benchdnn's syntax."""
    return path.suffix.lower() in (".yaml", ".yml", ".json")


def shipped_batches(folder: Path = FOLDER) -> dict[str, Path]:
    """By names such as `conv/smoke`, which is `conv/test_conv_smoke` or else `conv/smoke.yaml`."""
    batches = {f"{path.parent.name}/{path.stem}": path for path in folder.glob("*/*.yaml")}
    batches |= {path.stem: path for path in folder.glob("*.yaml")}  # of several drivers
    for path in folder.glob("*/test_*"):
        driver = path.parent.name
        if path.name.startswith(prefix := f"test_{driver}_") and not path.suffix:
            batches[f"{driver}/{path.name.removeprefix(prefix)}"] = path
    return dict(sorted(batches.items()))
