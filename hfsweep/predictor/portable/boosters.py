"""The boosters' own model formats, without their counts of patients, column ranges and training logs."""

import json
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

XGBOOST_STATISTICS = ("sum_hessian", "loss_changes", "base_weights")
LIGHTGBM_STATISTICS = r"(?m)^(tree_sizes|split_gain|(leaf|internal)_(weight|count)|internal_value)=.*\n"


class Format(NamedTuple):
    classes: tuple[str, ...]
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def _write_xgboost(booster: Any) -> Any:
    def blanked(node: dict[str, Any]) -> dict[str, Any]:
        return node | {name: [0.0] * len(node[name]) for name in XGBOOST_STATISTICS if name in node}

    return json.loads(booster.save_raw("json"), object_hook=blanked)


def _read_xgboost(model: Any) -> Any:
    import xgboost

    return xgboost.Booster(
        {"nthread": 1}, model_file=bytearray(json.dumps(model, separators=(",", ":")), "utf-8")
    )


def _write_lightgbm(booster: Any) -> Any:
    trees = "".join(booster.model_to_string().partition("end of trees\n")[:2])
    no_ranges = "feature_infos=" + " ".join(["none"] * booster.num_feature())
    return re.sub("(?m)^feature_infos=.*", no_ranges, re.sub(LIGHTGBM_STATISTICS, "", trees))


def _read_lightgbm(model: Any) -> Any:
    import lightgbm

    return lightgbm.Booster(model_str=model)


def _write_catboost(booster: Any) -> Any:
    def blanked(node: dict[str, Any]) -> dict[str, Any]:
        node = {name: value for name, value in node.items() if name != "leaf_weights"}
        return node | {"weight": 0} if "weight" in node else node

    with tempfile.TemporaryDirectory() as folder:
        booster.save_model(str(file := Path(folder, "model.json")), format="json")
        model = json.loads(file.read_bytes(), object_hook=blanked)
    return model | {"model_info": {}}


def _read_catboost(model: Any) -> Any:
    import catboost

    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "model.json")).write_text(json.dumps(model), encoding="utf-8")
        return catboost.CatBoost().load_model(str(file), format="json")


FORMATS = {
    "xgboost": Format(("xgboost:Booster",), _write_xgboost, _read_xgboost),
    "lightgbm": Format(("lightgbm:Booster",), _write_lightgbm, _read_lightgbm),
    "catboost": Format(("catboost:CatBoost", "catboost:CatBoostRegressor"), _write_catboost, _read_catboost),
}
