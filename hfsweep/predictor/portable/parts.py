"""The only classes that a model's file can name, and the only attributes that it can give them.

The names on the left and the attributes are the format: a released one never changes its meaning.
Before you add an attribute, check that it holds nothing of a patient, and that its class neither imports,
calls nor opens what it names, nor hands it to compiled code as an index.
"""

from typing import NamedTuple


class Part(NamedTuple):
    kind: str
    attributes: str
    holds: str = ""
    """What it has of single patients."""


ROWS = "stores patients' rows"
PREPARATION, STAND_INS = "hfsweep.evaluation.preparation", "hfsweep.predictor.portable.stand_ins"
CLASSIFIER = "classes_ n_features_in_"
SELECTOR = "feature_names_in_ n_features_in_ categories_ sources_"

PARTS = {
    "pipeline": Part("sklearn.pipeline:Pipeline", "steps"),
    "cleaner": Part(f"{PREPARATION}:Cleaner", "rules_"),
    "numbers": Part(f"{PREPARATION}:_Numbers", "fences replacement fill edges"),
    "categories": Part(f"{PREPARATION}:_Categories", "dtype mode"),
    "encoder": Part(f"{PREPARATION}:Encoder", "numeric_ dummies_ origins_ offset_ spread_"),
    "kept": Part(f"{STAND_INS}:Kept", "names"),
    "interaction_pca": Part(
        "hfsweep.selectors.interaction_pca:InteractionPCA", f"{SELECTOR} factors_ mean_ scale_ components_"
    ),
    "crosses": Part(
        "hfsweep.selectors.crosses:Crosses",
        f"{SELECTOR} pairs_ widths_ texts_ combinations_",
        "lists the pairs of values that it saw, from which an unusual patient's row can be pieced together",
    ),
    "side": Part("hfsweep.selectors.crosses:Side", "position ending"),
    "model": Part("hfsweep.evaluation.model:Model", "learner_ classes_ calibrator threshold"),
    "calibrator": Part("hfsweep.evaluation.model:Calibrator", "method score_kind curve_"),
    "steps": Part(f"{STAND_INS}:Steps", "scores risks"),
    "scaler": Part("sklearn.preprocessing:StandardScaler", "mean_ scale_ with_mean with_std n_features_in_"),
    "constant": Part(f"{STAND_INS}:Constant", "share"),
    "featureless": Part("hfsweep.learners.featureless:Featureless", "score_kind class_ prevalence_"),
    "logistic": Part("sklearn.linear_model:LogisticRegression", f"{CLASSIFIER} coef_ intercept_"),
    "splines": Part("hfsweep.learners.splines:Splines", f"{CLASSIFIER} bend curves_ regression_"),
    "score": Part(
        "hfsweep.learners.existing_score:ExistingScore",
        f"{CLASSIFIER} is_probability_ mean_ spread_ regression_",
    ),
    "naive_bayes": Part("sklearn.naive_bayes:GaussianNB", f"{CLASSIFIER} class_prior_ theta_ var_"),
    "neighbours": Part(f"{STAND_INS}:Neighbours", "rows classes settings", ROWS),
    "support_vectors": Part(
        f"{STAND_INS}:SupportVectors", "support_vectors_ weights intercept kernel gamma degree coef0", ROWS
    ),
    "svm_knn": Part("hfsweep.learners.svm_knn:SvmKnn", f"{CLASSIFIER} svm_ votes_ margin n_neighbors"),
    "tree": Part(f"{STAND_INS}:Tree", "column threshold left right value"),
    "forest": Part(f"{STAND_INS}:Forest", "trees"),
    "boosting": Part(f"{STAND_INS}:Boosting", "trees start"),
    "booster": Part(f"{STAND_INS}:Booster", "model"),
    "mlp": Part(
        "sklearn.neural_network:MLPClassifier",
        f"{CLASSIFIER} coefs_ intercepts_ activation out_activation_ n_layers_ n_outputs_ _label_binarizer",
    ),
    "labels": Part("sklearn.preprocessing:LabelBinarizer", "classes_ y_type_ sparse_input_"),
    "rprop_mlp": Part("hfsweep.learners.rprop_mlp:RpropMLP", f"{CLASSIFIER} weights_"),
    "pnn": Part("hfsweep.learners.pnn:PNN", f"{CLASSIFIER} prototypes_"),
    "prototypes": Part("hfsweep.learners.pnn:Prototypes", "centres widths counts", ROWS),
    "cnn1d": Part("hfsweep.learners.cnn1d:CNN1D", f"{CLASSIFIER} layers_"),
    # Not `members`: a name there is imported.
    "voting": Part("hfsweep.learners.voting:Voting", f"{CLASSIFIER} members_ voting"),
    "platt": Part(f"{STAND_INS}:Platt", "learner slope intercept"),
    "cox": Part("hfsweep.learners.cox:Cox", "classes_ coef_ log_baseline_"),
    "survival_booster": Part(
        "hfsweep.learners.at_horizon:SurvivalBooster", "classes_ booster_ is_cox_ baseline_"
    ),
    "baseline_hazard": Part("hfsweep.learners.at_horizon:Baseline", "slope log_baseline"),
}
