"""Part of a long table is read without the rest."""

import pandas as pd
import pyarrow.parquet as pq
from support import run_inline, toy_frame

import hfsweep
from hfsweep.store import folder


def test_some_cells_are_read_from_only_the_row_groups_that_hold_them(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "ROW_GROUP", 45)
    sweep = {"datasets": [{"frame": toy_frame(60), "target": "died"}], "learners": ["naive_bayes"]}
    run_inline(sweep | {"tuning": "none", "seeds": 8}, tmp_path)
    run, whole = hfsweep.load(tmp_path), pd.read_parquet(tmp_path / "predictions.parquet")
    assert pq.ParquetFile(tmp_path / "predictions.parquet").num_row_groups > 2
    assert run.read("predictions", []).empty

    groups, read = [], pq.ParquetFile.read_row_group
    monkeypatch.setattr(
        pq.ParquetFile, "read_row_group", lambda *args, **kwargs: groups.append(1) or read(*args, **kwargs)
    )
    for cell in run.results.cell_id:
        groups.clear()
        assert run.read("predictions", [cell]).score.tolist() == whole.score[whole.cell_id == cell].tolist()
        assert len(groups) <= 2
