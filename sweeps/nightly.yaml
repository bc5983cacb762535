name: nightly
about: Every learner and selector once, briefly, to compare with a stored baseline
datasets: [cleveland]
selectors:
  - none
  - [crosses, {chi2: {k: 8}}]
  - [{correlation: {threshold: 0.2}}, interaction_pca]
learners: [baseline, logistic, naive_bayes, knn, svm, svm_knn, decision_tree, random_forest, gradient_boosting,
           xgboost, lightgbm, catboost, mlp, rprop_mlp, pnn, cnn1d, voting]
seeds: 1
validation: {folds: 3}
tuning: {trials: 2, folds: 2}
papers:
  - {name: css2024, seeds: 3}   # Boruta, a leak, and verdicts
