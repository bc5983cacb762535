"""`hfsweep export`: a candidate, fitted on all rows, as a folder that can be handed on."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from hfsweep.analysis.analysed import AnalysedRun
from hfsweep.arrays import Array
from hfsweep.data import Dataset
from hfsweep.data.card import SMALLEST_COUNT
from hfsweep.errors import LISTED_NAMES, InputError
from hfsweep.evaluation.equation import NoEquation, equation_of
from hfsweep.plan import Plan
from hfsweep.predictor import folder
from hfsweep.predictor.by_hand import calculator_page, equation_table
from hfsweep.predictor.card import model_card
from hfsweep.predictor.choice import choose
from hfsweep.predictor.fitted import NOTICE, Fitted, fitted_on
from hfsweep.predictor.portable.packing import NotData, pack, unpack
from hfsweep.predictor.portable.parts import PARTS
from hfsweep.predictor.predict import cut_off
from hfsweep.predictor.training import decide, features_of, manifest_entry, training_data

RECALLED, RECALLED_BEYOND = 0.99, 0.03
"""A model knows its rows by heart if its AUC on them is this high, and this far above the honest one."""
INSTEAD = "Choose another candidate with --candidate, or hand on the sweep and its data."


def export(
    run: AnalysedRun,
    out: Path,
    candidate: str | None = None,
    dataset: str | None = None,
    with_rows: bool = False,
    frame: pd.DataFrame | None = None,
    plan: Plan | None = None,
) -> list[str]:
    """What to tell the user."""
    chosen = choose(run.summary, run.manifest["metric"], candidate, dataset)
    folder.refuse_to_overwrite(out)
    data, _ = training_data(run, manifest_entry(run, chosen), frame, plan)
    model = fitted_on(run, chosen, data, plan)
    about, known = model.about, features_of(chosen, data)
    predicted, score = decide(model.pipeline, known)
    contents, parts = _contents(model, known, score)
    holds = next((PARTS[name].holds for name in PARTS if name in parts and PARTS[name].holds), "")
    if holds and not with_rows:
        raise InputError(
            f"the model ({about.origin}) {holds}. If whoever gets the folder may see the patients' data, "
            "add --with-rows (in Python, with_rows=True). Otherwise choose another model with --candidate."
        )

    versions = folder.versions_for(parts)
    card = model_card(run, chosen, data, about, cut_off(model, predicted, score), holds, versions)
    files = {folder.CARD: card.as_text().encode()}
    try:
        equation, lacking = equation_of(model.pipeline, data.columns), []
    except NoEquation as reason:
        lacking = [f"There is no equation or calculator, as {reason}."]
    else:
        files[folder.EQUATION] = equation_table(equation, about)
        files[folder.CALCULATOR] = calculator_page(equation, about, card).encode()
    written = folder.write(out, contents, versions, files)
    return [
        f"Refitted {about.origin}.",
        *about.cautions,
        about.meaning,
        *([f"The model {holds}. Guard the folder as you do the data."] if holds else []),
        *_what_it_may_reveal(run, chosen, data, known[[each.name for each in about.inputs]], score),
        *lacking,
        f"Wrote {', '.join(written)} in {out}",
        NOTICE,
    ]


def _contents(model: Fitted, known: pd.DataFrame, score: Array) -> tuple[folder.Contents, set[str]]:
    """What is stored, once it is seen to score as the model does; and the names of its parts."""
    parts: set[str] = set()
    try:
        packed = pack(model.pipeline, parts)
    except NotData as plugin:
        raise InputError(
            f"the model uses the plug-in {plugin}. An exported model is data alone, so a plug-in's code "
            f"cannot be exported. {INSTEAD}"
        ) from None
    probes = folder.made_up_rows(model.about.inputs)
    rows = folder.as_features(probes, model.about.inputs)
    _, expected = decide(model.pipeline, rows)
    contents = folder.Contents(about=model.about, pipeline=packed, probes=probes, expected=expected.tolist())
    with suppress(Exception):  # A library may raise anything.
        copy = unpack(packed)
        if folder.agree(decide(copy, known)[1], score) and folder.agree(decide(copy, rows)[1], expected):
            return contents, parts
    raise InputError(
        f"with its settings, this model ({model.about.origin}) would not give the same scores once it is "
        f"exported. {INSTEAD}"
    )


def _what_it_may_reveal(
    run: AnalysedRun, chosen: "pd.Series[Any]", data: Dataset, known: pd.DataFrame, score: Array
) -> Iterator[str]:
    """For the exporter alone: on the card, it would tell a reader where to look."""
    categories = known.select_dtypes("category")
    rare = [
        name
        for name, values in categories.items()
        if values.value_counts().between(1, SMALLEST_COUNT - 1).any()
    ]
    if rare:
        yield (
            f"The folder names every category, also those of fewer than {SMALLEST_COUNT} patients in: "
            f"{', '.join(map(str, rare[:LISTED_NAMES]))}. "
            "If such a name could identify someone, merge it first."
        )
    figures = run.summary.query("metric == 'roc_auc'").set_index(["dataset", "candidate_id"])["mean"]
    honest = figures.get((chosen["dataset"], chosen["candidate_id"]), np.nan)
    recalled = roc_auc_score(data.y, score, sample_weight=data.follow_up and data.follow_up.weights)
    if recalled >= max(honest + RECALLED_BEYOND, RECALLED):
        yield (
            f"The model recalls the outcomes that it was fitted to (AUC {recalled:.2f}, against {honest:.2f} "
            "held out). Someone who has all of a study patient's predictors could read off that patient's "
            "outcome. Smaller trees, larger leaves or a stronger penalty lessen that."
        )
