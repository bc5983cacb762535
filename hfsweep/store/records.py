"""The stored tables' columns, and finished cells as their rows."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa

from hfsweep.arrays import Array
from hfsweep.evaluation.units import NO_ROW, FinishedCell
from hfsweep.outcomes.metrics import METRICS, cell_metrics, confusion

FORMAT_VERSION = 1
COUNTS = ("tp", "fp", "fn", "tn")
TEXT, WHOLE, REAL = pa.string(), pa.int64(), pa.float64()

# In the order of writing: a part counts once its results are there.
SCHEMAS = {
    "predictions": pa.schema(
        {"cell_id": TEXT, "fold": WHOLE, "row": WHOLE, "y_true": WHOLE, "y_pred": WHOLE, "score": REAL}
    ),
    "folds": pa.schema(
        {"cell_id": TEXT, "fold": WHOLE, "params": TEXT, "features": pa.list_(TEXT), "feature_scores": TEXT}
        | {f"train_{count}": WHOLE for count in ("rows", *COUNTS)}
        | {"threshold": REAL, "note": TEXT, "seconds": REAL}
    ),
    "trials": pa.schema(
        {"cell_id": TEXT, "fold": WHOLE, "trial": WHOLE, "params": TEXT, "value": REAL, "state": TEXT}
    ),
    "results": pa.schema(
        {"cell_id": TEXT, "status": TEXT, "error": TEXT, "seconds": REAL, "score_kind": TEXT}
        | dict.fromkeys(METRICS, REAL)
        | dict.fromkeys(COUNTS, WHOLE)
        | {"computed_at": pa.timestamp("us", "UTC"), "computed_by": TEXT, "node": TEXT}
    ),
}


def tables_of(cells: Sequence[FinishedCell], invocation: str) -> dict[str, pa.Table]:
    rows: dict[str, list[dict[str, Any]]] = {"folds": [], "trials": [], "results": []}
    held_out: list[dict[str, Array]] = []
    stamp = {"computed_at": datetime.now(UTC), "computed_by": invocation}
    for cell in cells:
        row = {"cell_id": cell.cell_id, "status": cell.status, "error": cell.error, "seconds": cell.seconds}
        if cell.folds:
            held_out.append(_held_out(cell))
            row |= _scores(held_out[-1], cell.folds[0].score_kind)
        rows["results"].append(row | stamp | {"node": cell.node})
        for number, fold in enumerate(cell.folds):
            key = {"cell_id": cell.cell_id, "fold": number}
            rows["folds"].append(key | fold.details)
            rows["trials"] += [
                {**key, "trial": index, "params": params, "value": value, "state": state}
                for index, (params, value, state) in enumerate(fold.trials)
            ]
    tables = {name: pa.Table.from_pylist(found, SCHEMAS[name]) for name, found in rows.items()}
    return tables | {"predictions": _predictions([cell.cell_id for cell in cells if cell.folds], held_out)}


def _held_out(cell: FinishedCell) -> dict[str, Array]:
    names = ("row", "y_true", "y_pred", "score")
    columns = {name: np.concatenate([getattr(fold, name) for fold in cell.folds]) for name in names}
    return {"fold": np.repeat(np.arange(len(cell.folds)), [len(fold.row) for fold in cell.folds]), **columns}


def _scores(held_out: dict[str, Array], score_kind: str) -> dict[str, Any]:
    y, predicted = held_out["y_true"], held_out["y_pred"]
    metrics = cell_metrics(y, predicted, held_out["score"], held_out["fold"], score_kind)
    counts = dict(zip(COUNTS, map(int, confusion(y, predicted, np.ones(len(y)))), strict=True))
    defined = {name: value for name, value in metrics.items() if not np.isnan(value)}
    return {"score_kind": score_kind, **defined, **counts}


def _predictions(cell_ids: list[str], held_out: list[dict[str, Array]]) -> pa.Table:
    if not held_out:
        return SCHEMAS["predictions"].empty_table()
    columns = {name: np.concatenate([cell[name] for cell in held_out]) for name in held_out[0]}
    owners = np.repeat(np.arange(len(cell_ids)), [len(cell["row"]) for cell in held_out])
    special = {
        "cell_id": pa.array(cell_ids).take(owners),
        "row": pa.array(columns["row"], mask=columns["row"] == NO_ROW),
    }
    return pa.table(columns | special, SCHEMAS["predictions"])
