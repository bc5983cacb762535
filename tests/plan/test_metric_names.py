"""A metric may go by its clinical name, and is stored under the usual one."""

import json

import pytest

from hfsweep import InputError
from hfsweep.plan import make_plan

GRID = {"datasets": ["cleveland"], "learners": ["logistic"], "seeds": 1}


def claim(**keys):
    paper = {"name": "study", "experiments": {"only": GRID | {"claims": [{"source": "Table 1", **keys}]}}}
    return make_plan(paper).manifest["papers"][0]["experiments"][0]["claims"][0]


@pytest.mark.parametrize(
    ("written", "usual"),
    [
        *[(name, "recall") for name in ("sensitivity", "Sensitivity", "TPR")],
        *[(name, "roc_auc") for name in ("AUC", "auroc", "c_statistic", "C-statistic", "ROC AUC")],
        *[("PPV", "precision"), ("tnr", "specificity"), ("F1", "f1"), ("NPV", "npv")],
    ],
)
def test_another_name_makes_the_same_plan(written, usual):
    given, plain = (make_plan(GRID | {"metric": n, "tuning": {"metric": n}}) for n in (written, usual))
    assert given.tables["cells"].equals(plain.tables["cells"])
    assert given.manifest["metric"] == given.manifest["sweep"]["metric"] == usual
    assert json.loads(given.tables["cells"].protocol[0])["tuning"]["metric"] == usual
    stored = claim(**{written: "90%"}, headline=[written])
    assert (stored["figures"], stored["headline"]) == ({usual: "90%"}, [usual])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"recall": "90%", "Sensitivity": "80%"}, "Sensitivity is recall, which this claim gives already"),
        ({"ppv": "90"}, "ppv cannot be 90"),
        ({"sensitivty": "90%"}, "Did you mean 'sensitivity'"),
        ({"ppv": "90%", "headline": ["youden"]}, "unknown metric 'youden'"),
    ],
)
def test_a_claim_that_misnames_a_metric_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        claim(**keys)
