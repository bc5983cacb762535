"""scikit-learn's own checks of the estimator protocol, on each selector and learner written here."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

from hfsweep.learners.cnn1d import CNN1D
from hfsweep.learners.existing_score import ExistingScore
from hfsweep.learners.pnn import PNN
from hfsweep.learners.rprop_mlp import RpropMLP
from hfsweep.learners.splines import Splines
from hfsweep.learners.svm_knn import SvmKnn
from hfsweep.learners.voting import Voting
from hfsweep.selectors.boruta import Boruta
from hfsweep.selectors.chi2 import Chi2
from hfsweep.selectors.chosen import Chosen
from hfsweep.selectors.correlation import CorrelationFilter
from hfsweep.selectors.crosses import Crosses
from hfsweep.selectors.interaction_pca import InteractionPCA

ESTIMATORS = [
    CorrelationFilter(),
    Chi2(2),
    Chi2(2, "counts"),
    InteractionPCA(),
    Crosses(),
    Boruta(n_estimators=5, max_iter=3),
    Chosen(drop=["x0"]),
    Splines(),
    ExistingScore(),
    PNN(),
    RpropMLP(max_iter=20),
    SvmKnn(),
    Voting(("logistic", "naive_bayes")),
    Voting(("logistic", "naive_bayes", "svm"), "hard"),
    CNN1D(filters=4, epochs=10, learning_rate=0.02),
]

# This check wants a weight of 2 to equal a repeated row, in any order of the rows.
WEIGHTS_AS_REPEATS = "check_sample_weight_equivalence_on_dense_data"
WHY_NOT = {
    Splines: "weights do not move the knots",
    ExistingScore: "weights do not move the scale that the penalty acts on",
    PNN: "training depends on the order of the rows",
    SvmKnn: "SVC does not pass it either",
    CNN1D: "a repeated row falls into other batches",
}


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_estimator_checks(estimator):
    excused = {WEIGHTS_AS_REPEATS: WHY_NOT[type(estimator)]} if type(estimator) in WHY_NOT else {}
    outcomes = check_estimator(estimator, expected_failed_checks=excused, on_skip=None, on_fail=None)
    assert {each["check_name"]: each["exception"] for each in outcomes if each["status"] == "failed"} == {}
    assert sum(each["status"] == "passed" for each in outcomes) > 35
