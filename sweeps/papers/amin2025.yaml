name: amin2025
title: Feature interactions, PCA and a 1D CNN
citation: >-
  Amin, Khan, Nath, Reza and Shin (2025). Harmonization of Heart Disease Dataset for Accurate Diagnosis: A Machine
  Learning Approach Enhanced by Feature Engineering. doi:10.32604/cmc.2025.061645
notes:
  - Our copy of the paper lacked its tables; that is no fault of the paper. The claims are the figures quoted in its
    text, so those of gradient boosting, XGBoost, LightGBM, CatBoost, the SVM, the MLP and their voting ensemble get
    no verdicts.
  - The conclusion lists four values (96.36%, 96.45%, 99.51%, 96.36%) for five metrics. We follow Section 5.2.

experiments:
  interactions:
    about: A 1D CNN on the principal components of the features and their products, on one 70/30 split.
    datasets: &as_downloaded
      - {name: merged_1190, missing: []}
    selectors:
      - interaction_pca: {variance: 0.95}
    learners: [cnn1d]
    prepare: &prepare {impute: median, outliers: replace, scale: standard}
    validation: {test_size: 0.3, stratify: false}
    tuning: none
    leaks: &leaks [prepare_before_split, duplicates, label_filled]
    seeds: 40
    assumptions:
      - &rows All 1,190 rows are used, repeats and filled cells included. A cholesterol of 0 counts as a value.
      - &outliers The paper gives no rule for outliers or skew. We use 1.5 interquartile ranges and a skew of 0.5.
      - &order The paper prepares the data before it models them, so we let those steps see all rows.
      - The network's layers are in tables that our copy of the paper lacked. We use two convolutions of 16 and 32
        filters, each three columns wide, then pooling, a dense layer of 32 units and 20% dropout, trained for 30 passes.
      - So are the chosen products. We multiply the five most correlated pairs of numeric columns, and each pair of
        categorical columns that is associated at p < 0.05.
      - Recall equals accuracy, which suggests averaging weighted by class size.
    claims:
      - {source: Section 5.2 (Table 6), test_rows: 357, average: weighted, fidelity: assumed, headline: true,
         accuracy: "96.36%", precision: "96.45%", recall: "96.36%", specificity: "99.51%", f1: "96.34%"}

  plain:
    about: A forest on the original features, on one 70/30 split.
    datasets: *as_downloaded
    learners: [random_forest]
    prepare: *prepare
    validation: {test_size: 0.3, stratify: false}
    tuning: none
    leaks: *leaks
    seeds: 40
    assumptions:
      - *rows
      - *outliers
      - *order
      - &forest The settings that the grid search chose are in a table that our copy of the paper lacked. We use
        scikit-learn's defaults, which are 100 trees of unlimited depth.
    claims:
      - {source: Section 5.2 (Table 5), test_rows: 357, fidelity: assumed, headline: true,
         accuracy: "90.21%", precision: "90.40%", recall: "90.82%", specificity: "90.91%", f1: "90.63%"}

  ten_folds:
    about: The forest by 10-fold cross-validation.
    datasets: *as_downloaded
    learners: [random_forest]
    prepare: *prepare
    validation: {folds: 10}
    tuning: none
    leaks: *leaks
    seeds: 10
    assumptions:
      - *rows
      - *outliers
      - *order
      - *forest
      - The text does not say whether this figure is with the interactions. We take it to be without.
      - It may be a mean over the folds, so it is given no test size.
    claims:
      - {source: Section 5.2 (Table 7), accuracy: "90.91%", fidelity: assumed}

  other_learners:
    about: The paper's other learners, with the interactions and without. Their figures are in tables that our copy of
      the paper lacked.
    datasets: *as_downloaded
    selectors: [none, {interaction_pca: {variance: 0.95}}]
    learners:
      - gradient_boosting
      - xgboost
      - lightgbm
      - catboost
      - svm
      - mlp
      - voting: {members: [random_forest, gradient_boosting, xgboost, lightgbm, catboost, svm, mlp]}
    prepare: *prepare
    validation: {test_size: 0.3, stratify: false}
    tuning: none
    leaks: *leaks
    seeds: 10
    assumptions: [*rows, *outliers, *order, Each learner has the settings that its library uses when given none.]
