name: souza2025
title: Correlation filters for heart failure
citation: >-
  Souza and Lima (2025). Machine learning approaches using correlation filters for heart failure diagnosis:
  a comparative study of supervised techniques. doi:10.59461/ijdiic.v4i4.229
notes:
  - The abstract, Section 4 and the conclusion repeat figures of Tables 4 and 5, which are listed once here.
  - Table 4 also gives each learner's mean and standard deviation over the ten thresholds. They belong to no one
    model and get no verdict. The means are 75.25% (tree), 79.39% (SVM), 71.25% (KNN), 78.25% (MLP), 80.07% (forest),
    78.79% (boosting), 75.25% (Bayes) and 69.43% (PNN); the deviations, in that order, are 0.07922, 0.07089, 0.04321,
    0.05148, 0.06370, 0.07581, 0.03021 and 0.03945.
  - Table 5 prints recall twice, once as sensitivity. Its class NO is death, and YES is survival.

experiments:
  filters:
    about: Eight learners after a correlation filter at ten thresholds, by pooled 100-fold cross-validation.
    datasets:
      - {name: heart_failure, where: {age: whole}}
    selectors:
      - correlation: {threshold: {grid: [0.05, 0.10, 0.15, 0.20, 0.25, 0.30, 0.50, 0.75, 0.85, 1.00]}}
    learners:
      - decision_tree: {criterion: gini, min_samples_leaf: 2}
      - svm: {kernel: linear, C: 1.0}
      - knn: {n_neighbors: 9}
      - rprop_mlp: {hidden_units: 10, max_iter: 100}
      - random_forest: {n_estimators: 100}
      - gradient_boosting: {n_estimators: 100, max_depth: 4}
      - naive_bayes
      - pnn: {theta_plus: 0.4, theta_minus: 0.2}
    prepare: {scale: minmax}
    validation: {folds: 100, stratify: false}
    tuning: none
    leaks: [prepare_before_split, outcome_columns]
    seeds: 5
    assumptions:
      - The rows dropped for their age are the two whose age is not whole. That leaves the paper's 202 and 95 patients.
      - Section 3.3 mentions a 70/30 split, but each matrix of Table 5 holds all 297 rows, so the 100 folds are pooled.
      - Section 3.2 scales and filters before the folds, and Section 3.3 filters inside them. We follow Section 3.2,
        since the paper names one set of features for each threshold.
      - Only the 9 neighbours are stated. The other settings are the defaults of KNIME, which the paper used.
      - The trees, forest, boosting, SVM and Bayes are scikit-learn's, whose details differ from KNIME's.
      - On the three columns left at 0.05, about two rows in five have a tie for the ninth neighbour. How such ties are
        broken moves that accuracy by up to two points, and the paper does not say.
    claims:
      - &table_4 {source: Table 4, test_rows: 297, test_positives: 95, fidelity: inferred,
                  selector: &at_0_05 {correlation: {threshold: 0.05}}, learner: decision_tree, accuracy: "62.29%"}
      - {<<: *table_4, selector: *at_0_05, learner: svm, accuracy: "68.01%"}
      - {<<: *table_4, selector: *at_0_05, learner: knn, accuracy: "69.02%"}
      - {<<: *table_4, selector: *at_0_05, learner: rprop_mlp, accuracy: "71.04%"}
      - {<<: *table_4, selector: *at_0_05, learner: random_forest, accuracy: "67.34%"}
      - {<<: *table_4, selector: *at_0_05, learner: gradient_boosting, accuracy: "65.32%"}
      - {<<: *table_4, selector: *at_0_05, learner: naive_bayes, accuracy: "72.05%"}
      - {<<: *table_4, selector: *at_0_05, learner: pnn, accuracy: "64.98%"}

      - {<<: *table_4, selector: &at_0_10 {correlation: {threshold: 0.10}}, learner: decision_tree, accuracy: "72.73%"}
      - {<<: *table_4, selector: *at_0_10, learner: svm, accuracy: "82.49%"}
      - {<<: *table_4, selector: *at_0_10, learner: knn, accuracy: "82.16%"}
      - {<<: *table_4, selector: *at_0_10, learner: rprop_mlp, accuracy: "83.50%", headline: true}
      - {<<: *table_4, selector: *at_0_10, learner: random_forest, accuracy: "83.17%"}
      - {<<: *table_4, selector: *at_0_10, learner: gradient_boosting, accuracy: "83.50%"}
      - {<<: *table_4, selector: *at_0_10, learner: naive_bayes, accuracy: "80.14%"}
      - {<<: *table_4, selector: *at_0_10, learner: pnn, accuracy: "80.14%"}

      - {<<: *table_4, selector: &at_0_15 {correlation: {threshold: 0.15}}, learner: decision_tree, accuracy: "67.34%"}
      - {<<: *table_4, selector: *at_0_15, learner: svm, accuracy: "68.01%"}
      - {<<: *table_4, selector: *at_0_15, learner: knn, accuracy: "67.68%"}
      - {<<: *table_4, selector: *at_0_15, learner: rprop_mlp, accuracy: "71.04%"}
      - {<<: *table_4, selector: *at_0_15, learner: random_forest, accuracy: "71.04%"}
      - {<<: *table_4, selector: *at_0_15, learner: gradient_boosting, accuracy: "67.34%"}
      - {<<: *table_4, selector: *at_0_15, learner: naive_bayes, accuracy: "71.72%"}
      - {<<: *table_4, selector: *at_0_15, learner: pnn, accuracy: "68.01%"}

      - {<<: *table_4, selector: &at_0_20 {correlation: {threshold: 0.20}}, learner: decision_tree, accuracy: "63.97%"}
      - {<<: *table_4, selector: *at_0_20, learner: svm, accuracy: "71.72%"}
      - {<<: *table_4, selector: *at_0_20, learner: knn, accuracy: "65.99%"}
      - {<<: *table_4, selector: *at_0_20, learner: rprop_mlp, accuracy: "70.71%"}
      - {<<: *table_4, selector: *at_0_20, learner: random_forest, accuracy: "75.42%"}
      - {<<: *table_4, selector: *at_0_20, learner: gradient_boosting, accuracy: "71.38%"}
      - {<<: *table_4, selector: *at_0_20, learner: naive_bayes, accuracy: "70.03%"}
      - {<<: *table_4, selector: *at_0_20, learner: pnn, accuracy: "68.35%"}

      - {<<: *table_4, selector: &at_0_25 {correlation: {threshold: 0.25}}, learner: decision_tree, accuracy: "80.81%"}
      - {<<: *table_4, selector: *at_0_25, learner: svm, accuracy: "84.18%"}
      - {<<: *table_4, selector: *at_0_25, learner: knn, accuracy: "72.39%"}
      - {<<: *table_4, selector: *at_0_25, learner: rprop_mlp, accuracy: "82.16%"}
      - {<<: *table_4, selector: *at_0_25, learner: random_forest, accuracy: "84.18%"}
      - {<<: *table_4, selector: *at_0_25, learner: gradient_boosting, accuracy: "83.84%"}
      - {<<: *table_4, selector: *at_0_25, learner: naive_bayes, accuracy: "76.43%"}
      - {<<: *table_4, selector: *at_0_25, learner: pnn, accuracy: "69.02%"}

      - {<<: *table_4, selector: &at_0_30 {correlation: {threshold: 0.30}}, learner: decision_tree, accuracy: "80.81%"}
      - {<<: *table_4, selector: *at_0_30, learner: svm, accuracy: "84.18%", headline: true}
      - {<<: *table_4, selector: *at_0_30, learner: knn, accuracy: "72.39%"}
      - {<<: *table_4, selector: *at_0_30, learner: rprop_mlp, accuracy: "82.16%"}
      - {<<: *table_4, selector: *at_0_30, learner: random_forest, accuracy: "84.18%", headline: true}
      - {<<: *table_4, selector: *at_0_30, learner: gradient_boosting, accuracy: "83.84%"}
      - {<<: *table_4, selector: *at_0_30, learner: naive_bayes, accuracy: "76.43%"}
      - {<<: *table_4, selector: *at_0_30, learner: pnn, accuracy: "69.02%"}

      - {<<: *table_4, selector: &at_0_50 {correlation: {threshold: 0.50}}, learner: decision_tree, accuracy: "81.15%"}
      - {<<: *table_4, selector: *at_0_50, learner: svm, accuracy: "83.84%"}
      - {<<: *table_4, selector: *at_0_50, learner: knn, accuracy: "70.71%"}
      - {<<: *table_4, selector: *at_0_50, learner: rprop_mlp, accuracy: "80.47%"}
      - {<<: *table_4, selector: *at_0_50, learner: random_forest, accuracy: "83.84%"}
      - {<<: *table_4, selector: *at_0_50, learner: gradient_boosting, accuracy: "83.17%"}
      - {<<: *table_4, selector: *at_0_50, learner: naive_bayes, accuracy: "76.43%"}
      - {<<: *table_4, selector: *at_0_50, learner: pnn, accuracy: "68.69%"}

      - {<<: *table_4, selector: &at_0_75 {correlation: {threshold: 0.75}}, learner: decision_tree, accuracy: "81.15%"}
      - {<<: *table_4, selector: *at_0_75, learner: svm, accuracy: "83.84%"}
      - {<<: *table_4, selector: *at_0_75, learner: knn, accuracy: "70.71%"}
      - {<<: *table_4, selector: *at_0_75, learner: rprop_mlp, accuracy: "80.47%"}
      - {<<: *table_4, selector: *at_0_75, learner: random_forest, accuracy: "83.84%"}
      - {<<: *table_4, selector: *at_0_75, learner: gradient_boosting, accuracy: "83.17%"}
      - {<<: *table_4, selector: *at_0_75, learner: naive_bayes, accuracy: "76.43%"}
      - {<<: *table_4, selector: *at_0_75, learner: pnn, accuracy: "68.69%"}

      - {<<: *table_4, selector: &at_0_85 {correlation: {threshold: 0.85}}, learner: decision_tree, accuracy: "81.15%"}
      - {<<: *table_4, selector: *at_0_85, learner: svm, accuracy: "83.84%"}
      - {<<: *table_4, selector: *at_0_85, learner: knn, accuracy: "70.71%"}
      - {<<: *table_4, selector: *at_0_85, learner: rprop_mlp, accuracy: "80.47%"}
      - {<<: *table_4, selector: *at_0_85, learner: random_forest, accuracy: "83.84%"}
      - {<<: *table_4, selector: *at_0_85, learner: gradient_boosting, accuracy: "83.17%"}
      - {<<: *table_4, selector: *at_0_85, learner: naive_bayes, accuracy: "76.43%"}
      - {<<: *table_4, selector: *at_0_85, learner: pnn, accuracy: "68.69%"}

      - {<<: *table_4, selector: &at_1_00 {correlation: {threshold: 1.00}}, learner: decision_tree, accuracy: "81.15%"}
      - {<<: *table_4, selector: *at_1_00, learner: svm, accuracy: "83.84%"}
      - {<<: *table_4, selector: *at_1_00, learner: knn, accuracy: "70.71%"}
      - {<<: *table_4, selector: *at_1_00, learner: rprop_mlp, accuracy: "80.47%"}
      - {<<: *table_4, selector: *at_1_00, learner: random_forest, accuracy: "83.84%"}
      - {<<: *table_4, selector: *at_1_00, learner: gradient_boosting, accuracy: "83.17%"}
      - {<<: *table_4, selector: *at_1_00, learner: naive_bayes, accuracy: "76.43%"}
      - {<<: *table_4, selector: *at_1_00, learner: pnn, accuracy: "68.69%"}

      - {source: Table 5, selector: *at_0_50, learner: decision_tree, test_rows: 297, test_positives: 95, fidelity: inferred,
         accuracy: "0.811", kappa: "0.571", recall: "0.726", precision: "0.697", specificity: "0.851", f1: "0.711",
         note: "The table prints TP 69, FP 30, TN 172, FN 26."}
      - {source: Table 5, selector: *at_0_50, learner: decision_tree, test_rows: 297, test_positives: 95, fidelity: inferred,
         positive: 0, recall: "0.851", precision: "0.869", specificity: "0.726", f1: "0.86"}
      - {source: Table 5, selector: *at_0_30, learner: gradient_boosting, test_rows: 297, test_positives: 95, fidelity: inferred,
         accuracy: "0.838", kappa: "0.624", recall: "0.726", precision: "0.758", specificity: "0.891", f1: "0.742",
         note: "The table prints TP 69, FP 22, TN 180, FN 26."}
      - {source: Table 5, selector: *at_0_30, learner: gradient_boosting, test_rows: 297, test_positives: 95, fidelity: inferred,
         positive: 0, recall: "0.891", precision: "0.874", specificity: "0.726", f1: "0.882"}
      - {source: Table 5, selector: *at_0_10, learner: knn, test_rows: 297, test_positives: 95, fidelity: inferred,
         accuracy: "0.822", kappa: "0.554", recall: "0.568", precision: "0.818", specificity: "0.941", f1: "0.671",
         note: "The table prints TP 54, FP 12, TN 190, FN 41."}
      - {source: Table 5, selector: *at_0_10, learner: knn, test_rows: 297, test_positives: 95, fidelity: inferred,
         positive: 0, recall: "0.941", precision: "0.823", specificity: "0.568", f1: "0.878"}
      - {source: Table 5, selector: *at_0_10, learner: rprop_mlp, test_rows: 297, test_positives: 95, fidelity: inferred,
         accuracy: "0.835", kappa: "0.592", recall: "0.611", precision: "0.829", specificity: "0.941", f1: "0.703",
         note: "The table prints TP 58, FP 12, TN 190, FN 37."}
      - {source: Table 5, selector: *at_0_10, learner: rprop_mlp, test_rows: 297, test_positives: 95, fidelity: inferred,
         positive: 0, recall: "0.941", precision: "0.837", specificity: "0.611", f1: "0.886"}
      - {source: Table 5, selector: *at_0_10, learner: naive_bayes, test_rows: 297, test_positives: 95, fidelity: inferred,
         accuracy: "0.801", kappa: "0.497", recall: "0.516", precision: "0.79", specificity: "0.936", f1: "0.624",
         note: "The table prints TP 49, FP 13, TN 189, FN 46."}
      - {source: Table 5, selector: *at_0_10, learner: naive_bayes, test_rows: 297, test_positives: 95, fidelity: inferred,
         positive: 0, recall: "0.936", precision: "0.804", specificity: "0.516", f1: "0.865"}
      - {source: Table 5, selector: *at_0_10, learner: pnn, test_rows: 297, test_positives: 95, fidelity: inferred,
         accuracy: "0.801", kappa: "0.524", recall: "0.611", precision: "0.725", specificity: "0.891", f1: "0.663",
         note: "The table prints TP 58, FP 22, TN 180, FN 37."}
      - {source: Table 5, selector: *at_0_10, learner: pnn, test_rows: 297, test_positives: 95, fidelity: inferred,
         positive: 0, recall: "0.891", precision: "0.829", specificity: "0.611", f1: "0.859"}
      - {source: Table 5, selector: *at_0_30, learner: random_forest, test_rows: 297, test_positives: 95, fidelity: inferred,
         accuracy: "0.842", kappa: "0.623", recall: "0.684", precision: "0.793", specificity: "0.916", f1: "0.734",
         note: "The table prints TP 65, FP 17, TN 185, FN 30."}
      - {source: Table 5, selector: *at_0_30, learner: random_forest, test_rows: 297, test_positives: 95, fidelity: inferred,
         positive: 0, recall: "0.916", precision: "0.86", specificity: "0.684", f1: "0.887"}
      - {source: Table 5, selector: *at_0_30, learner: svm, test_rows: 297, test_positives: 95, fidelity: inferred,
         accuracy: "0.842", kappa: "0.62", recall: "0.674", precision: "0.8", specificity: "0.921", f1: "0.731",
         note: "The table prints TP 64, FP 16, TN 186, FN 31."}
      - {source: Table 5, selector: *at_0_30, learner: svm, test_rows: 297, test_positives: 95, fidelity: inferred,
         positive: 0, recall: "0.921", precision: "0.857", specificity: "0.674", f1: "0.888"}

      - source: Abstract and Section 4.3
        selector: *at_0_10
        learner: rprop_mlp
        features: [creatinine_phosphokinase, serum_sodium, sex, time]
        fidelity: inferred
      - source: Section 4.3 and conclusion
        selector: *at_0_30
        learner: svm
        features: [age, anaemia, creatinine_phosphokinase, diabetes, ejection_fraction, high_blood_pressure, platelets,
                   serum_creatinine, serum_sodium, sex, time]
        fidelity: inferred
        note: The paper names only the one that is dropped, smoking.
