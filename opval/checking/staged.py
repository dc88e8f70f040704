"""Names in the folder through which workers hand the runner the tensors of failures."""

from xxhash import xxh3_64_hexdigest

from opval.results import Fill

# Once a file of this name is in the staging folder, workers save no more.
ENOUGH = "enough"


def staged_name(text: str, fill: Fill | None) -> str:
    return f"{xxh3_64_hexdigest(text.encode())}-{fill}"
