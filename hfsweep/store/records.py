"""The stored tables' columns, and finished cells as their rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa

from hfsweep.evaluation.extras import EXTRAS
from hfsweep.evaluation.units import NO_ROW, FinishedCell, FoldResult
from hfsweep.outcomes import METRICS, OUTCOMES
from hfsweep.outcomes.metrics import COUNTS

TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    list: pa.list_(pa.string()),
    datetime: pa.timestamp("us", "UTC"),
}
BY_FOLD: dict[str, Mapping[str, type]] = {
    "predictions": {"row": int} | {name: kind for each in OUTCOMES for name, kind in each.columns.items()},
    "folds": {"params": str, "features": list, "feature_scores": str}
    | {f"train_{count}": int for count in ("rows", *COUNTS)}
    | {"threshold": float, "note": str, "seconds": float},
    **{table: extra.columns for table, extra in EXTRAS.items()},
}
RESULTS = (
    {"status": str, "error": str, "seconds": float, "score_kind": str}
    | dict.fromkeys(METRICS, float)
    | dict.fromkeys(COUNTS, int)
    | {"computed_at": datetime, "computed_by": str, "node": str}
)
ANSWERS: Mapping[str, type] = {"answer": str}
"""What work that follows the cells has found, as JSON."""
SCHEMAS = {
    table: pa.schema({name: TYPES[kind] for name, kind in {"cell_id": str, **columns}.items()})
    for table, columns in (
        {table: {"fold": int, **columns} for table, columns in BY_FOLD.items()}
        | {"results": RESULTS, "answers": ANSWERS}
    ).items()
}


def conformed(table: pa.Table, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    """With today's columns, or those asked for. One that an earlier version did not write is null."""
    schema = pa.schema([SCHEMAS[name].field(column) for column in columns or SCHEMAS[name].names])
    found = [table[f.name] if f.name in table.schema.names else pa.nulls(len(table), f.type) for f in schema]
    return pa.table(found, schema=schema)


def tables_of(cells: Sequence[FinishedCell], invocation: str) -> dict[str, pa.Table]:
    rows: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    predictions, now = [SCHEMAS["predictions"].empty_table()], datetime.now(UTC)
    for cell in cells:
        result = {
            "cell_id": cell.cell_id,
            "status": cell.status,
            "error": cell.error,
            "seconds": cell.seconds,
        }
        if (folds := cell.folds) and "answers" not in folds[0].extras:
            held_out = {
                name: np.concatenate([f.predictions[name] for f in folds]) for name in folds[0].predictions
            }
            held_out["fold"] = np.repeat(np.arange(len(folds)), [len(f.predictions["row"]) for f in folds])
            outcome = next(each for each in OUTCOMES if held_out.keys() == {"row", "fold", *each.columns})
            figures = outcome.results(held_out, folds[0].score_kind)
            result |= {name: value for name, value in figures.items() if not np.isnan(value)}
            result["score_kind"] = folds[0].score_kind
            row = pa.array(held_out["row"], mask=held_out["row"] == NO_ROW)
            table = pa.table(held_out | {"row": row, "cell_id": pa.repeat(cell.cell_id, len(row))})
            predictions.append(conformed(table, "predictions"))
        rows["results"].append(result | {"computed_at": now, "computed_by": invocation, "node": cell.node})
        for number, fold in enumerate(folds):
            for name, own in {"folds": [fold.details], **fold.extras}.items():
                rows[name] += [{**each, "cell_id": cell.cell_id, "fold": number} for each in own]
    tables = {name: pa.Table.from_pylist(found, SCHEMAS[name]) for name, found in rows.items()}
    return tables | {"predictions": pa.concat_tables(predictions).combine_chunks()}


def fold_of(tables: Mapping[str, pa.Table], score_kind: str) -> FoldResult:
    """The reverse, for the rows of one fold."""
    stored = tables["predictions"]
    filled = [name for name in BY_FOLD["predictions"] if stored[name].null_count < len(stored)]
    predictions = {name: stored[name].fill_null(NO_ROW).to_numpy() for name in {"row", *filled}}
    extras = {name: tables[name].to_pylist() for name in EXTRAS}
    return FoldResult(predictions, score_kind, tables["folds"].to_pylist()[0], extras)
