from collections.abc import Iterator
from itertools import product

import numpy as np

from opval.numerics.arithmetic import Accuracy
from opval.numerics.blocks import Index, blocks
from opval.numerics.draw import tiny_values
from opval.numerics.formats import Array, Format
from opval.numerics.rounding import fit
from opval.numerics.threads import in_order
from opval.ops.sdpa import Attention
from opval.reference.common.attention import Head, attend, gradients
from opval.reference.common.ball import Ball
from opval.reference.common.epilogue import Epilogue
from opval.reference.common.trial import Expectation, Inputs, Trial
from opval.results import Fill

_SCORES_AT_ONCE = 2**17
# On the edge fill every key has this as its first feature, which moves a query's scores together.
_KEY_OFFSET = 64
# What the queries are multiplied by, in turn; the sign is that of the move. Scores in the hundreds
# overflow exp, and the others leave f16's range and pass the constants that stand in for -Inf.
_QUERY_GAINS = [-(2.0**104), 1, -64, 2.0**14, 1, -(2.0**14), 64]
# About how many terms of a sum are not 0, where a narrow type would hide one among more.
_NARROW_TERMS = 16
# With more error than this, exp hides about as much as 16-bit weights do.
_ROUGH_EXP = 2.0**-16


def draw(trial: Trial[Attention]) -> dict[str, Array]:
    case = trial.case
    query, key, value = (trial.draw(role) for role in ("query", "key", "value"))
    features = case.shape[0][3]
    gain = 2.0 ** np.clip(-np.round(np.log2(abs(case.factor or 1) * features**0.5)), -6, 6)
    if trial.fill is Fill.EXACT:
        # Some queries are 0 and weigh all keys alike, so that a lost key shows.
        data = {"query": query.small() * (query.spread(1, 1 / 2, axis=2) == 1) * (gain / 4)}
        data |= {"key": key.small(), "value": value.small()}
    else:
        data = {"query": query.reals() * query.spread(2, 1 / 2, axis=2) * gain, "key": key.reals()}
        formats = [*case.dtype[2:], *_declared(trial, "value", "accumulator")]
        is_wide = all(format.is_wide for format in formats) and not case.is_backward
        data["value"] = value.reals() * value.spread(30 if is_wide else 2, 1 / 2, axis=3)
    # Sums of one sign are where a narrow accumulator stalls.
    np.abs(data["value"][..., 1::4], out=data["value"][..., 1::4])
    if trial.fill is Fill.RANDOM and case.softcap:
        data["query"][:, ::2, 1::2] *= max(1, case.softcap / 4)  # where tanh bends
    if case.is_backward:
        incoming = trial.draw("diff_dst")
        data["diff_dst"] = incoming.small() if trial.fill is Fill.EXACT else incoming.reals()
        if trial.fill is Fill.EDGE:
            data["query"] *= np.where(query.spread(1, 1 / 4, axis=2) == 1, 1, 32)
    elif trial.fill is Fill.EDGE:
        _add_extremes(trial, data["query"], data["key"], data["value"])
    _suit_intermediates(trial, data)
    if case.mask == "additive":
        data["mask"] = _draw_mask(trial)
    return data | _draw_cache(trial)


def _declared(trial: Trial[Attention], *intermediates: str) -> list[Format]:
    return [format for name in intermediates if (format := trial.arithmetic.type_of(name))]


def _suit_intermediates(trial: Trial[Attention], data: dict[str, Array]) -> None:
    """Change the data so that the declared roundings hide as little as they can."""
    case, is_blurred = trial.case, bool(_declared(trial, "scores", "weights", "scaled_query"))
    is_blurred |= trial.arithmetic.accuracy.get("exp", Accuracy()).relative > _ROUGH_EXP
    if is_blurred and trial.fill is Fill.EXACT:
        data["query"][:, ::2, -1:] = 0
    if not case.is_backward and (is_blurred or _declared(trial, "accumulator")):
        # Adding 0 is exact. With few terms, each still shows in spite of the others' roundings.
        thinned = data["value"][..., :: 1 if _declared(trial, "accumulator") else 2]
        share = _NARROW_TERMS / min(case.shape[1][2], case.window or np.inf)
        thinned[trial.draw("dst").generator.random(thinned.shape, np.float32) >= share] = 0
    for role in ("query", "key", "value"):  # with nothing left to round, the bound stays f32's
        for format in _declared(trial, role):
            held = fit(data[role], case.tensors[role].format).astype(np.float32)
            data[role] = fit(held, format).astype(np.float32)


def _add_extremes(trial: Trial[Attention], query: Array, key: Array, value: Array) -> None:
    case = trial.case
    rows = query.reshape(-1, query.shape[3])
    gains = np.resize(np.array(_QUERY_GAINS), len(rows))[:, None]
    if query.shape[3] >= 4:  # with fewer, the keys would tie
        key[..., 0] = _KEY_OFFSET
        rows[:, :1] = np.abs(rows[:, :1]) * np.sign(gains * case.factor)
    limits = [2.0**108, *(format.max for format in _declared(trial, "query", "scaled_query"))]
    room = min(case.dtype[0].max, min(limits) / max(1, abs(case.factor)))
    rows *= np.minimum(np.abs(gains), room / 2 / np.abs(rows).max(1, keepdims=True))
    for format in _declared(trial, "scores"):
        peaks = np.abs(key).max((0, 1, 2)).astype(np.float64) * max(1, abs(case.factor))
        rows *= np.minimum(1, 0.9 * format.max / (np.abs(rows) @ peaks[:, None]))
    trial.draw("query").sprinkle(query, [np.nan], min(len(rows) // 8, 64))
    specials = [np.nan, *tiny_values(case.dtype[2])]
    trial.draw("value").sprinkle(value, specials, value.size // case.shape[1][2] // 8)


def _draw_mask(trial: Trial[Attention]) -> Array:
    draw, keys = trial.draw("mask"), trial.case.shape[1][2]
    lowest = draw.format.min if trial.fill is Fill.EDGE else -1e4
    mask = draw.choice([0, 0, 0, 1, -2.5, -np.inf, -1e4, lowest])
    rows = mask.reshape(-1, keys)
    # Every other query sees none of the first keys, as under left padding. Each sees some key,
    # since one that sees none has no agreed result.
    first = draw.generator.integers(keys * 3 // 4, keys, len(rows))
    first[1::2] = 0
    rows[np.arange(keys) < first[:, None]] = -np.inf
    rows[np.arange(len(rows)), first] = 0
    return mask


def _draw_cache(trial: Trial[Attention]) -> dict[str, Array]:
    case, data = trial.case, {}
    if case.cache != "none":
        least, keys = case.shape[0][2] if case.mask == "causal_end" else 1, case.shape[1][2]
        data["lengths"] = lengths = trial.draw("lengths").integers(least, keys)
        lengths[:1] = {Fill.EXACT: max(least, keys - 1), Fill.EDGE: keys}.get(
            trial.fill, lengths[0]
        )
        lengths[1:2] = least if trial.fill is Fill.EDGE else lengths[1:2]
    if case.cache == "paged":
        draw = trial.draw("pages")
        data["pages"] = draw.generator.permutation(case.tensors["pages"].size).reshape(draw.shape)
    return data


def _head(case: Attention, inputs: Inputs, image: int, head: int, rows: slice) -> Head:
    (_, heads, queries, _), (_, key_heads, keys, _), _ = case.shape
    shared = head // (heads // key_heads)

    def of_sequence(role: str) -> Array:
        if "pages" not in inputs:
            return inputs[role][image, shared].astype(np.float64)
        pages = inputs[role][inputs["pages"][image], shared]
        return pages.reshape(-1, pages.shape[2])[:keys].astype(np.float64)

    length = inputs["lengths"][image] if "lengths" in inputs else keys
    is_hidden = np.arange(keys) >= length
    if case.mask.startswith("causal"):
        own = np.arange(queries)[rows, None] + (length - queries) * (case.mask == "causal_end")
        behind = own - np.arange(keys)
        is_hidden = (behind < 0) | (behind >= (case.window or np.inf))
    mask = inputs["mask"][image, 0, rows] if "mask" in inputs else np.where(is_hidden, -np.inf, 0)
    query = inputs["query"][image, head, rows].astype(np.float64)
    return Head(query, of_sequence("key"), of_sequence("value"), mask.astype(np.float64))


def _expectation(
    trial: Trial[Attention], inputs: Inputs, role: str, place: tuple[int, int, slice], value: Ball
) -> Expectation:
    image, head, rows = place
    index = slice(image, image + 1), slice(head, head + 1), rows, slice(0, value.mid.shape[1])
    interval = value.moved(lambda array: array[None, None]).interval()
    return role, index, Epilogue(trial, inputs, index, role).finish(interval)


def _row_blocks(case: Attention) -> list[slice]:
    most = max(1, _SCORES_AT_ONCE // case.shape[1][2])
    return [rows for (rows,) in blocks((case.shape[0][2],), elements=most)]


def _expect_backward(trial: Trial[Attention], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    (batch, heads, _, _), (_, key_heads, keys, _), _ = case.shape
    sharing = heads // key_heads

    def of_key_head(part: Index) -> list[Expectation]:
        image, shared = (each.start for each in part)
        expectations, sums = [], dict[str, Ball]()
        for head in range(shared * sharing, (shared + 1) * sharing):
            for rows in _row_blocks(case):
                incoming = inputs["diff_dst"][image, head, rows].astype(np.float64)
                parts = gradients(trial, _head(case, inputs, image, head, rows), incoming)
                place, of_query = (image, head, rows), parts.pop("diff_query")
                expectations.append(_expectation(trial, inputs, "diff_query", place, of_query))
                sums = {role: sums[role] + parts[role] for role in parts} if sums else parts
        place = image, shared, slice(0, keys)
        return expectations + [_expectation(trial, inputs, r, place, sums[r]) for r in sums]

    for expectations in in_order(of_key_head, blocks((batch, key_heads), elements=1)):
        yield from expectations


def expect(trial: Trial[Attention], inputs: Inputs) -> Iterator[Expectation]:
    case = trial.case
    if case.is_backward:
        return _expect_backward(trial, inputs)

    def of_block(place: tuple[int, int, slice]) -> Expectation:
        return _expectation(trial, inputs, "dst", place, attend(trial, _head(case, inputs, *place)))

    batch, heads, _, _ = case.shape[0]
    return in_order(of_block, product(range(batch), range(heads), _row_blocks(case)))
