name: zhou2024
title: Six learners on oversampled Framingham data
citation: Zhou (2024). Machine Learning Methods for Heart Disease Prediction. doi:10.5220/0012990900004601
notes:
  - The paper gives no test size, so the arithmetic looks for one that the rows of Table 1 share.
  - The XGBoost row's accuracy has the same digits as the recall in the two rows above it.

experiments:
  binned:
    about: Bayes and three tree learners, with four columns binned, oversampling, and one 80/20 split.
    datasets: [framingham]
    learners:
      - naive_bayes
      - decision_tree: {criterion: entropy}
      - random_forest: {n_estimators: 1000, criterion: entropy}
      - xgboost: {n_estimators: 8783, tree_method: hist}
    prepare: {bins: {age: 4, BMI: 4, glucose: 4, sysBP: 4}}
    resample: oversample
    validation: {test_size: 0.2, stratify: false}
    tuning: none
    leaks: [resample_before_split, prepare_before_split]
    seeds: 20
    assumptions:
      - &order The text does not say whether oversampling comes before the split. Table 1 fits a test set that is a fifth
        of twice the 3,594 negatives, so we oversample first.
      - &rows For the same reason all 4,238 rows are used, with missing values imputed, although the text speaks of 3,656.
      - Age is cut into four groups, as stated. No edges are given, nor counts for the other three columns; we use four.
    claims:
      - {source: Table 1, learner: naive_bayes, fidelity: inferred,
         accuracy: "0.6203", recall: "0.3644", precision: "0.6944", f1: "0.4780", roc_auc: "0.69"}
      - {source: Table 1, learner: decision_tree, fidelity: inferred,
         accuracy: "0.9117", recall: "0.9970", precision: "0.8455", f1: "0.9150", roc_auc: "0.92"}
      - {source: Table 1, learner: random_forest, fidelity: inferred, headline: [accuracy, recall],
         accuracy: "0.9812", recall: "0.9970", precision: "0.9647", f1: "0.9806", roc_auc: "1.00"}
      - {source: Table 1, learner: xgboost, fidelity: inferred,
         accuracy: "0.9970", recall: "0.9635", precision: "0.8755", f1: "0.9174", roc_auc: "0.98"}

  networks:
    about: Two neural networks on the normalised features, with the same oversampling and split.
    datasets: [framingham]
    learners:
      - mlp: &network {hidden_layer_sizes: [40, 40], activation: logistic, solver: adam, max_iter: 10000,
                       batch_size: 10000, n_iter_no_change: 10000}
      - mlp: {<<: *network, hidden_layer_sizes: [130]}
    resample: oversample
    validation: {test_size: 0.2, stratify: false}
    tuning: none
    leaks: [resample_before_split, prepare_before_split]
    seeds: 5
    assumptions:
      - *order
      - *rows
      - The inputs are the 15 features of Section 3.2, standardised and not binned. Section 2.3 speaks of 32 inputs.
      - Sigmoid units are stated for the shallow network, and Section 3.2 says that the two share their other settings.
      - The paper gives 10,000 iterations but no batch size or stopping rule. We take all 10,000 steps, each on all training
        rows. With scikit-learn's own rule, the shallow network stops on its first plateau, after about 30 passes.
    claims:
      - {source: Table 1, learner: {mlp: {hidden_layer_sizes: [40, 40]}}, fidelity: assumed,
         accuracy: "0.8407", recall: "0.8834", precision: "0.8026", f1: "0.8411", roc_auc: "0.85"}
      - {source: Table 1, learner: {mlp: {hidden_layer_sizes: [130]}}, fidelity: assumed,
         accuracy: "0.9033", recall: "0.9869", precision: "0.8389", f1: "0.9069", roc_auc: "0.85"}
