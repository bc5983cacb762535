"""What the report calls data sets, outcomes, columns and candidates: people's words, that tell them apart.

The terminal and the stored tables keep the names that one types.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from hfsweep.data.card import OR_BLANK
from hfsweep.data.catalogue import CATALOGUE
from hfsweep.data.catalogue.words import VOCABULARIES, Term, Vocabulary
from hfsweep.digest import digest
from hfsweep.report.privacy import without_folders
from hfsweep.report.wording import LEAK_SIGN, listed, metric_name, setting
from hfsweep.selectors.chosen import Chosen

NAMED = 4
LEARNERS = {
    "logistic": "logistic regression",
    "splines": "logistic regression with splines",
    "naive_bayes": "naive Bayes",
    "knn": "nearest neighbours",
    "svm": "support vector machine",
    "svm_knn": "support vector and neighbour hybrid",
    "decision_tree": "decision tree",
    "random_forest": "random forest",
    "gradient_boosting": "gradient boosting",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
    "mlp": "neural network",
    "rprop_mlp": "Rprop neural network",
    "pnn": "probabilistic neural network",
    "cnn1d": "convolutional network",
    "voting": "vote of several models",
    "score": "existing score",
    "cox": "Cox regression",
    "xgboost_survival": "survival XGBoost",
    "catboost_survival": "survival CatBoost",
}
SELECTORS = {
    "correlation": "correlation filter",
    "chi2": "chi-squared selection",
    "interaction_pca": "principal components",
    "crosses": "crossed predictors",
    "boruta": "Boruta selection",
    "columns": "choice of columns",
}
# The setting that is part of a selector's name, and the word before it.
MAIN_SETTINGS = {"chi2": ("k", "of"), "correlation": ("threshold", "at")}
SETTINGS = {
    "C": "inverse penalty",
    "alpha": "penalty strength",
    "reg_lambda": "ridge penalty",
    "l2_leaf_reg": "ridge penalty on leaves",
    "l1_ratio": "share of lasso",
    "n_estimators": "number of trees",
    "iterations": "rounds",
    "max_iter": "most iterations",
    "max_depth": "greatest depth",
    "num_leaves": "leaves",
    "min_samples_leaf": "fewest rows in a leaf",
    "min_child_samples": "fewest rows in a leaf",
    "min_child_weight": "least weight in a leaf",
    "max_features": "columns tried at a split",
    "subsample": "share of rows for a tree",
    "colsample_bytree": "share of columns for a tree",
    "border_count": "cut points",
    "n_neighbors": "neighbours",
    "p": "power of the distance",
    "var_smoothing": "smoothing",
    "hidden_layer_sizes": "hidden units",
    "learning_rate_init": "first learning rate",
    "variance": "share of variance kept",
    "tol": "tolerance",
}
YES = {"1", "yes", "true"}


class Words:
    """For one entry of the manifest's `datasets`. The user's labels come before the catalogue's."""

    def __init__(self, entry: Mapping[str, Any]) -> None:
        self.card = card = entry["card"]
        self.vocabulary = _vocabulary(entry)
        self.terms = dict(self.vocabulary.columns) if self.vocabulary else {}
        for column in card["columns"]:
            if label := column.get("label"):
                self.terms[column["name"]] = self._term(column["name"])._replace(label=label, unit="")
        present = {column["name"] for column in card["columns"]}
        uses = Counter(self._term(name).label for name in present)
        for name in present:
            if uses[label := self._term(name).label] > 1 and label != name:
                self.terms[name] = self.terms[name]._replace(label=f"{label} ({name})")
        usual = CATALOGUE[entry["name"]].settings if self.vocabulary else {}
        event = usual.get("positive")
        is_usual = card["target"] == usual.get("target") and set(card["positive"]) == {
            str(label) for label in (event if isinstance(event, list) else [event])
        }
        self._usual = self.vocabulary if is_usual and not card.get("target_label") else None

    def _term(self, name: str) -> Term:
        return self.terms.get(name) or Term(name)

    def column(self, name: str) -> str:
        return self._term(name).label

    def unit(self, name: str) -> str:
        return self._term(name).unit

    def with_unit(self, name: str) -> str:
        return self.column(name) + (f" ({unit})" if (unit := self.unit(name)) else "")

    def amount(self, name: str, value: float) -> str:
        """As in "10 mmHg" and "5%"."""
        return f"{value:,.10g} {self.unit(name)}".rstrip().replace(" %", "%")

    def level(self, name: str, level: Any) -> str:
        """A category, or a bar of the card."""
        text = f"{level:.10g}" if isinstance(level, float) else str(level)
        code = text.removesuffix(OR_BLANK)
        return self._term(name).levels.get(code, code) + text[len(code) :]

    def is_coded(self, name: str, *levels: Any) -> bool:
        """Whether these numbers stand for words."""
        return all(f"{level:.10g}" in self._term(name).levels for level in levels)

    def when_one(self, name: str) -> str:
        """What a column of 0 and 1 says by 1, as in "sex: male". Any other column's own name."""
        is_flag = self._term(name).levels.keys() & {"0", "1", "2"} == {"0", "1"}
        return self.column(name) + (f": {self.level(name, 1)}".removesuffix(": yes") if is_flag else "")

    def outcome(self, side: str = "positive") -> str:
        """As in "coronary disease", or else "num is 1 or 2"."""
        card, label = self.card, self.card.get("target_label")
        if self._usual:
            return self._usual.outcome if side == "positive" else f"no {self._usual.outcome}"
        values = listed(card[side], 4, "or")
        if not label:
            return f"{card['target']} is {values}"
        return (
            f"{label}, where {card['target']} is {values}"
            if values.lower() in YES
            else f"{label} is {values}"
        )

    def had_outcome(self) -> str:
        return self._usual.had_outcome if self._usual else f"had the outcome ({self.outcome()})"

    def horizon(self) -> str:
        """As in "180 days", to follow "by"."""
        name, horizon = (self.card["follow_up"][key] for key in ("column", "horizon"))
        amount = self.amount(name, horizon)
        return amount if self.unit(name) else f"{self.column(name)} = {amount}"


def _vocabulary(entry: Mapping[str, Any]) -> Vocabulary | None:
    """A user's own data may bear a built-in set's name."""
    name = entry["name"]
    is_built_in = name in CATALOGUE and entry["card"]["source"] == CATALOGUE[name].file
    return VOCABULARIES[name] if is_built_in and not entry["spec"].get("path") else None


def dataset_title(entry: Mapping[str, Any]) -> str:
    return vocabulary.title if (vocabulary := _vocabulary(entry)) else str(entry["name"])


def dataset_names(manifest: dict[str, Any], in_words: bool = True) -> dict[tuple[str, str], str]:
    """By (name, data_id). Papers may each read one file in their own way; such variants are numbered."""
    variants = defaultdict(list)
    for entry in manifest["datasets"]:
        variants[dataset_title(entry) if in_words else entry["name"]].append(
            (entry["name"], entry["data_id"])
        )
    return {
        key: name if len(keys) == 1 else f"{name}, variant {position}"
        for name, keys in variants.items()
        for position, key in enumerate(keys, 1)
    }


def learner_name(learner: str) -> str:
    return LEARNERS.get(learner) or without_folders(learner)


def selector_name(selector: str) -> str:
    return ", then ".join(SELECTORS.get(step) or without_folders(step) for step in selector.split("+"))


def settings_text(settings: Any) -> str:
    """As in "greatest depth 3, learning rate 0.1"."""
    return ", ".join(_worded(settings))


def _worded(settings: Any) -> Iterator[str]:
    for key, value in _items(settings):
        name = SETTINGS.get(key) or key.replace("_", " ")
        if key == "C" and value == math.inf:
            yield "no penalty"
        elif key == "metric" and isinstance(value, str):
            yield f"{name} {metric_name(value)}"
        else:
            yield f"{name} {_value(value)}"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return f"({settings_text(value)})"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if value is None or isinstance(value, bool):
        return {None: "none", True: "on", False: "off"}[value]
    return setting(value)


def _raw(settings: Any) -> Iterator[str]:
    return (setting({key: value}) for key, value in _items(settings))


def _items(settings: Any) -> list[tuple[str, Any]]:
    """A chain of selectors has a list of settings."""
    return [
        item for step in (settings if isinstance(settings, list) else [settings]) for item in step.items()
    ]


def named(candidates: pd.DataFrame, column: Callable[[str], str] = str) -> pd.DataFrame:
    """`candidates` with learner_name, selector_name, a whole name, which marks a leak, and `typed_name`.

    A name has just the settings in which its candidate differs from others of this table. `column` words the
    columns that a candidate is confined to.
    """
    steps = [_with_main_settings(*step) for step in candidates[["selector", "selector_params"]].to_numpy()]
    selectors = _told_apart([name for name, _ in steps], [rest for _, rest in steps], _worded)
    learners = _told_apart(map(learner_name, candidates["learner"]), candidates["learner_params"], _worded)
    learners = _told_apart(learners, candidates["protocol"], _worded, within=selectors)
    lists: dict[str, int] = {}
    for position, params in _choices(candidates):
        mark = f"list {lists.setdefault(str(params), len(lists) + 1)}"
        selectors[position] = _chosen(params, column, mark)
    names = _whole(candidates, learners, selectors, "with")
    columns = {"learner_name": learners, "selector_name": selectors, "name": names}
    columns["typed_name"] = typed_names(candidates)
    return candidates.assign(**{key: pd.array(values, dtype="str") for key, values in columns.items()})


def typed_names(candidates: pd.DataFrame) -> list[str]:
    """The same with the keys of a sweep file, as in "svm + chi2 (k=8)"."""
    learners = _told_apart(candidates["learner"], candidates["learner_params"], _raw)
    selectors = _told_apart(candidates["selector"], candidates["selector_params"], _raw)
    learners = _told_apart(learners, candidates["protocol"], _raw, within=selectors)
    for position, params in _choices(candidates):
        selectors[position] = _chosen(params, str, digest(Chosen(**params).columns_named())[:4])
    return _whole(candidates, learners, selectors, "+")


def _with_main_settings(selector: str, params_json: str) -> tuple[str, str]:
    """A selector's name, and the settings that this leaves unsaid."""
    params, names = json.loads(params_json), []
    for step, own in zip(selector.split("+"), params if isinstance(params, list) else [params], strict=False):
        key, word = MAIN_SETTINGS.get(step, ("", ""))
        is_fixed = isinstance(own.get(key), int | float)
        names.append(selector_name(step) + (f" {word} {own.pop(key)}" if is_fixed else ""))
    return ", then ".join(names), json.dumps(params)


def _choices(candidates: pd.DataFrame) -> list[tuple[int, dict[str, Any]]]:
    steps = enumerate(candidates[["selector", "selector_params"]].to_numpy())
    return [(position, json.loads(params)) for position, (selector, params) in steps if selector == "columns"]


def _chosen(params: dict[str, Any], column: Callable[[str], str], mark: str) -> str:
    """The mark tells long lists apart."""
    names = [column(name) for name in Chosen(**params).columns_named()]
    shown = listed(names) if len(names) <= NAMED else f"{names[0]} and {len(names) - 1} more ({mark})"
    return f"{'with only' if params.get('keep') else 'without'} {shown}"


def _whole(candidates: pd.DataFrame, learners: list[str], selectors: list[str], link: str) -> list[str]:
    def name(key: str, learner: str, selector: str) -> str:
        if key == "score":
            return f"the existing score {selector.removeprefix('with only ')}"
        if selector.startswith(("with only ", "without ")):
            return f"{learner} {selector}"
        return learner if selector == "none" else f"{learner} {link} {selector}"

    parts = zip(candidates["learner"], learners, selectors, candidates["leaks"], strict=True)
    return [name(*own) + (f" {LEAK_SIGN}" if leaks else "") for *own, leaks in parts]


def _told_apart(
    names: Iterable[str],
    settings: Iterable[str],
    written: Callable[[Any], Iterable[str]],
    within: list[str] | None = None,
) -> list[str]:
    names = list(names)
    entries = list(zip(names, within or names, settings, strict=True))
    flat = {text: list(written(json.loads(text))) for text in {text for *_, text in entries}}
    namesakes = defaultdict(set)
    for name, group, text in entries:
        namesakes[name, group].add(text)
    labels = {}
    for (name, group), texts in namesakes.items():
        common = set.intersection(*(set(flat[text]) for text in texts))
        for text in texts:
            own = ", ".join(item for item in flat[text] if item not in common)
            labels[name, group, text] = f"{name} ({own})" if own else name
    return [labels[entry] for entry in entries]
