name: css2024
title: An SVM and KNN hybrid after Boruta
citation: >-
  Performance Assessment of a Clinical Support System for Heart Disease Prediction Using Machine Learning (2024).
  acadlore.com/article/HF/2024_2_3/hf020305
notes:
  - The abstract, Table 1 and the conclusion give three different sets of figures for the hybrid. Each is judged.
  - The paper groups patients by sex and age band, but prints no results for the groups.
  - Its passages on image processing have no counterpart in this data and are not implemented.

experiments:
  holdout:
    about: An SVM refined by nearest neighbours, against Bayes and a tree, after Boruta, on one 70/30 split.
    datasets: [cleveland]
    selectors: [boruta]
    learners: [svm_knn, naive_bayes, decision_tree]
    validation: {test_size: 0.3, stratify: false}
    tuning: {trials: 15, folds: 3, metric: accuracy}
    leaks: [prepare_before_split]
    seeds: 100
    assumptions:
      - The paper lists UCI's 0 to 4 target but the Kaggle copy's feature codes. We use UCI's rows, with 1 to 4 as disease.
      - Its steps put preparation and selection before the split, so we let them see all rows.
      - The hybrid is described only in outline. Here the SVM answers outside a margin, and inside it the nearest
        support vectors vote.
      - The paper gives no settings. So that a poor guess does not count against it, we try 15 settings of each learner
        and keep the one that does best within the training rows.
      - Boruta runs up to 29 rounds, each with 50 trees of depth 5, and tests at the 5% level.
      - The test set may hold 91 rows, or 90 if incomplete rows were dropped, so the claims are given no size.
    claims:
      - {source: Table 1, learner: svm_knn, fidelity: assumed, headline: true,
         roc_auc: "97.1%", accuracy: "97.6%", precision: "97.1%", recall: "96.8%", f1: "98.2%"}
      - {source: Table 1, learner: naive_bayes, fidelity: assumed,
         roc_auc: "84.5%", accuracy: "86.1%", precision: "85.2%", recall: "85.4%", f1: "84.9%"}
      - {source: Table 1, learner: decision_tree, fidelity: assumed,
         roc_auc: "86.7%", accuracy: "85.6%", precision: "86.2%", recall: "85.6%", f1: "86.4%"}
      - {source: Abstract and Section 4, learner: svm_knn, fidelity: assumed,
         accuracy: "97.2%", recall: "97.6%", precision: "96.8%", roc_auc: "97.1%", f1: "98.2%"}
      - {source: Conclusion, learner: svm_knn, fidelity: assumed,
         accuracy: "97.2%", recall: "97.6%", roc_auc: "96.8%", precision: "97.1%", f1: "98.2%"}
