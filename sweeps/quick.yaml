name: quick
about: A first look in about two minutes on two cores, with bundled data only
datasets: [cleveland, merged_1190]
selectors:
  - none
  - correlation: {threshold: 0.3}
  - chi2: {k: 8}
  - interaction_pca: {variance: 0.95}
learners: [baseline, logistic, naive_bayes, knn, random_forest, xgboost, lightgbm, catboost]
seeds: 2
validation: {folds: 5}
papers:
  - {name: senan2021, experiments: [cleveland], seeds: 10}
