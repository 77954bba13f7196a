"""Trace arms with their numbers, and what a reader must know of the file that they come from."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from engine.arms.parametric import BaseArm
from engine.arms.spec import TraceArm
from engine.data.dataset import LoadDataset, loaded
from engine.data.series import Selection, Series, label_of, read_series
from engine.metrics.comparisons import LEVEL, student_margin
from engine.metrics.results import ArmDifference, Note
from engine.spec.errors import Path, SpecError
from engine.spec.schema import Floats


class ListedArm(NamedTuple):
    """An entry of the spec, or one of the arms into which `by` splits it."""

    arm: BaseArm
    path: Path
    name: str | None
    series: Series | None = None


def listed_arms(arms: list[BaseArm], path: Path, load: LoadDataset) -> list[ListedArm]:
    readers: dict[str, list[Selection]] = defaultdict(list)
    for number, arm in enumerate(arms):
        if isinstance(arm, TraceArm):
            reading = (arm.column, arm.by, arm.where, arm.gaps, arm.pool, arm.block != 1)
            readers[arm.dataset].append(Selection((*path, number), *reading))
    series: dict[Path, list[Series]] = {}
    for dataset_id, selections in readers.items():
        try:
            dataset = loaded(load, dataset_id)
        except SpecError as error:
            raise error.under(*selections[0].path) from None
        paths = (selection.path for selection in selections)
        series |= zip(paths, read_series(dataset, selections), strict=True)
    listed = []
    for number, arm in enumerate(arms):
        place = (*path, number)
        if isinstance(arm, TraceArm):
            is_one_column = len({selection.column for selection in readers[arm.dataset]}) == 1
            listed += [
                ListedArm(arm, place, _name(arm, own, is_one_column), own) for own in series[place]
            ]
        else:
            listed.append(ListedArm(arm, place, arm.name))
    return listed


def _name(arm: TraceArm, series: Series, is_one_column: bool) -> str:
    if series.group is not None:
        prefix = arm.name or ("" if is_one_column else arm.column)
        return f"{prefix} {series.group}".strip()
    chosen = [label_of(value) for value in arm.where.values() if not isinstance(value, list)]
    return arm.name or (" ".join(chosen) if is_one_column else "") or arm.column


def file_notes(arms: list[ListedArm]) -> Iterator[Note]:
    traces = [(name, series) for _, _, name, series in arms if series]
    if traces:
        message = (
            "Verdicts hold for this file. Errors and intervals show how runs on it differ, and not "
            "how another file would."
        )
        yield Note(code="verdicts_for_this_file", message=message)
    filled = [
        f"{own.gaps:,} of {len(own.values):,} in `{name}`" for name, own in traces if own.gaps
    ]
    if filled:
        message = f"Rows were filled as `gaps` says: {', '.join(filled[:8])}"
        yield Note(code="gaps_filled", message=message + (", …" if filled[8:] else "."))


def arm_differences(arms: list[ListedArm], sign: int) -> list[ArmDifference]:
    """The best of the resampled arms against each other one, by the log's own rows."""
    logged = [
        (name or "", series)
        for arm, _, name, series in arms
        if series and isinstance(arm, TraceArm) and arm.block == 1 and len(series.rows) > 1
    ]
    logged.sort(key=lambda arm: -sign * arm[1].values.mean())
    differences = []
    for name, series in logged[1:]:
        leader, best = logged[0]
        # Columns of the same rows are paired, and other samples are independent.
        is_paired = np.array_equal(best.rows, series.rows)
        samples = [best.values - series.values] if is_paired else [best.values, -series.values]
        centre, error, freedom = _welch(samples)
        margin = student_margin(freedom) * error
        # The leader was chosen by the same rows, so every pair of arms counts as tested.
        pairs = math.comb(len(logged), 2)
        p_value = 2 * pairs * stdtr(freedom, -abs(centre) / error) if error else float(not centre)
        differences.append(
            ArmDifference(
                a=leader,
                b=name,
                difference=best.values.mean() - series.values.mean(),
                ci95=(centre - margin, centre + margin),
                rows=(len(best.rows), len(series.rows)),
                p_value=min(1, p_value),
                clear=p_value < LEVEL,
            )
        )
    return differences


def _welch(samples: list[Floats]) -> tuple[float, float, float]:
    """The sum of the samples' means, its standard error, and Satterthwaite's degrees of freedom."""
    if len(samples) == 2 and all(np.isin(abs(sample), (0, 1)).all() for sample in samples):
        # Agresti and Caffo's extra success and failure keep the level where successes are few.
        samples = [np.r_[samples[0], 0, 1], np.r_[samples[1], 0, -1]]
    sizes = np.array([len(sample) for sample in samples])
    variances = np.array([sample.var(ddof=1) for sample in samples]) / sizes
    total = variances.sum()
    freedom = 1 / ((variances / total) ** 2 / (sizes - 1)).sum() if total else 1
    return float(sum(sample.mean() for sample in samples)), math.sqrt(total), freedom
