import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from hfsweep.learners.voting import Voting

X, Y = make_classification(300, 6, random_state=0)


def test_a_soft_vote_is_the_mean_of_its_members():
    vote = Voting([{"logistic": {"C": 0.1}}, "naive_bayes"]).fit(X, Y)
    members = LogisticRegression(C=0.1).fit(X, Y), GaussianNB().fit(X, Y)
    np.testing.assert_allclose(
        vote.predict_proba(X), np.mean([member.predict_proba(X) for member in members], 0)
    )


@pytest.mark.parametrize("voting", ["soft", "hard"])
def test_a_vote_with_an_svm_learns(voting):
    assert Voting(voting=voting, random_state=0).fit(X[:200], Y[:200]).score(X[200:], Y[200:]) > 0.85
