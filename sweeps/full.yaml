name: full
about: Every data set, selector and learner, tuned and leak-free; sized for a cluster
datasets: [cleveland, cleveland_kaggle, uci_heart, merged_1190, heart_failure, framingham]
selectors:
  - none
  - correlation: {threshold: {grid: [0.1, 0.3]}}
  - chi2: {k: 8}
  - interaction_pca: {variance: 0.95}
  - [crosses, {chi2: {k: 20}}]
  - boruta
learners:
  - baseline
  - logistic
  - splines
  - naive_bayes
  - knn
  - svm
  - svm_knn
  - decision_tree
  - random_forest
  - gradient_boosting
  - xgboost
  - lightgbm
  - catboost
  - mlp
  - rprop_mlp
  - pnn
  - cnn1d
  - voting
seeds: 10
validation: {folds: 5}
tuning: {trials: 30, folds: 3}
timeout: 14400
