name: senan2021
title: Crossed features and chi-squared scores
citation: >-
  Senan, Abunadi, Jadhav and Fati (2021). Score and Correlation Coefficient-Based Feature Selection for
  Predicting Heart Failure Diagnosis by Using Machine Learning Algorithms. doi:10.1155/2021/8500314
notes:
  - The abstract and Tables 14 and 15 repeat figures of Tables 10 and 12, which are listed once here.
  - Table 15 gives the forest's two training rows under each other's data set.
  - Section 5.4 gives the logistic test recall as 90%, where Table 12 has 90.90%.

experiments:
  heart_failure:
    about: The same five learners on the heart-failure records, with SMOTE on the training rows.
    datasets:
      - {name: heart_failure, positive: 0}
    selectors:
      - [crosses, {chi2: {k: all, test: counts}}]
    learners: [svm, knn, decision_tree, random_forest, logistic]
    prepare: {impute: mean, scale: standard}
    resample: smote
    validation: {test_size: 0.2, stratify: false}
    tuning: {trials: 15, folds: 3, metric: accuracy}
    leaks: [prepare_before_split, outcome_columns]
    seeds: 100
    assumptions:
      - Class 1 is the 203 survivors, 43 of them in the test set. The paper calls that class the deaths.
      - The paper crosses these columns too, without saying which or how. We cut each numeric column into about five
        bands, cross every pair of columns, and keep all.
      - Scaling sees all rows (Section 3.6), and follow-up time is a feature (Table 2).
      - The paper does not say how it tuned. We try 15 settings of each learner, and keep the one that does best within
        the training rows.
      - Table 12's training figures may rest on 239 rows or on the 320 after SMOTE, so they are given no size.
    claims:
      - {source: Table 12, learner: svm, accuracy: "90.00%", precision: "93.02%", recall: "93.02%", f1: "93.02%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 12, learner: knn, accuracy: "93.33%", precision: "93.33%", recall: "97.67%", f1: "95.45%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 12, learner: decision_tree, accuracy: "95.00%", precision: "93.48%", recall: "100.00%", f1: "96.63%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 12, learner: random_forest, accuracy: "95.00%", precision: "97.62%", recall: "95.35%", f1: "96.47%",
         test_rows: 60, test_positives: 43, fidelity: assumed, headline: true}
      - {source: Table 12, learner: logistic, accuracy: "88.33%", precision: "93.00%", recall: "90.90%", f1: "91.93%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 12, learner: svm, split: train, accuracy: "92.35%", precision: "95.41%", recall: "96.10%", f1: "95.75%",
         fidelity: assumed}
      - {source: Table 12, learner: knn, split: train, accuracy: "96.82%", precision: "95.76%", recall: "98.51%", f1: "97.12%",
         fidelity: assumed}
      - {source: Table 12, learner: decision_tree, split: train, accuracy: "96.46%", precision: "97.11%", recall: "100.00%", f1: "98.53%",
         fidelity: assumed}
      - {source: Table 12, learner: random_forest, split: train, accuracy: "97.68%", precision: "100.00%", recall: "100.00%", f1: "100.00%",
         fidelity: assumed}
      - {source: Table 12, learner: logistic, split: train, accuracy: "91.05%", precision: "94.52%", recall: "92.39%", f1: "93.44%",
         fidelity: assumed}
      - {source: Table 13, learner: svm, split: train, positive: 0, precision: "92%", recall: "95%", f1: "95%",
         test_rows: 239, test_positives: 160, fidelity: assumed}
      - {source: Table 13, learner: svm, split: train, positive: 1, precision: "93%", recall: "96%", f1: "97%",
         test_rows: 239, test_positives: 160, fidelity: assumed}
      - {source: Table 13, learner: svm, positive: 0, precision: "92%", recall: "91%", f1: "92%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 13, learner: svm, positive: 1, precision: "94%", recall: "94%", f1: "94%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 13, learner: knn, split: train, positive: 0, precision: "89%", recall: "97%", f1: "96%",
         test_rows: 239, test_positives: 160, fidelity: assumed}
      - {source: Table 13, learner: knn, split: train, positive: 1, precision: "91%", recall: "99%", f1: "98%",
         test_rows: 239, test_positives: 160, fidelity: assumed}
      - {source: Table 13, learner: knn, positive: 0, precision: "92%", recall: "97%", f1: "94%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 13, learner: knn, positive: 1, precision: "94%", recall: "98%", f1: "96%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 13, learner: decision_tree, split: train, positive: 0, precision: "97%", recall: "100%", f1: "98%",
         test_rows: 239, test_positives: 160, fidelity: assumed}
      - {source: Table 13, learner: decision_tree, split: train, positive: 1, precision: "98%", recall: "100%", f1: "99%",
         test_rows: 239, test_positives: 160, fidelity: assumed}
      - {source: Table 13, learner: decision_tree, positive: 0, precision: "92%", recall: "100%", f1: "95%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 13, learner: decision_tree, positive: 1, precision: "94%", recall: "100%", f1: "97%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 13, learner: random_forest, split: train, positive: 0, precision: "100%", recall: "100%", f1: "100%",
         test_rows: 239, test_positives: 160, fidelity: assumed}
      - {source: Table 13, learner: random_forest, split: train, positive: 1, precision: "100%", recall: "100%", f1: "100%",
         test_rows: 239, test_positives: 160, fidelity: assumed}
      - {source: Table 13, learner: random_forest, positive: 0, precision: "98%", recall: "96%", f1: "97%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 13, learner: random_forest, positive: 1, precision: "97%", recall: "95%", f1: "96%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 13, learner: logistic, split: train, positive: 0, precision: "94%", recall: "93%", f1: "94%",
         test_rows: 239, test_positives: 160, fidelity: assumed}
      - {source: Table 13, learner: logistic, split: train, positive: 1, precision: "96%", recall: "91%", f1: "93%",
         test_rows: 239, test_positives: 160, fidelity: assumed}
      - {source: Table 13, learner: logistic, positive: 0, precision: "93%", recall: "90%", f1: "91%",
         test_rows: 60, test_positives: 43, fidelity: assumed}
      - {source: Table 13, learner: logistic, positive: 1, precision: "93%", recall: "92%", f1: "93%",
         test_rows: 60, test_positives: 43, fidelity: assumed}

  cleveland:
    about: Five tuned learners on 60 original and crossed features, one 80/20 split of the Cleveland data.
    datasets:
      - {name: cleveland_kaggle, positive: 1, missing: [], categorical: [cp, restecg, slope, ca, thal]}
    selectors: &sixty_features
      - - crosses:
            widths: {age: 10, trestbps: 10, chol: 40, thalach: 40, oldpeak: 0.4}
            left: [sex, age, fbs, restecg, exang, thal]
            right: [cp, trestbps, chol, thalach, oldpeak, slope, ca]
        - chi2: {k: all, test: counts}
    learners: [svm, knn, decision_tree, random_forest, logistic]
    prepare: {impute: mean, scale: standard}
    validation: {test_size: 0.2, stratify: false}
    tuning: {trials: 15, folds: 3, metric: accuracy}
    leaks: [prepare_before_split, duplicates]
    seeds: 100
    assumptions:
      - The file is the Kaggle copy, whose statistics match Table 3. Its codes for unknown values count as values.
      - Class 1 is the file's label 1, as in the paper. The paper calls it disease; in this file it marks the healthy.
      - Scaling and scoring see all rows, as Section 3.6 and Table 8 show. The file's one doubled row stays in.
      - The paper gives no K for its selection. All 60 features are kept, as Section 5.3 suggests.
      - The paper does not say how it tuned. We try 15 settings of each learner, and keep the one that does best within
        the training rows.
      - Table 10 names no averaging. Its figures lie nearest to the mean of the two classes in Table 11.
    claims:
      - {source: Table 10, learner: svm, accuracy: "90.16%", precision: "90.12%", recall: "90.45%", f1: "90.28%",
         test_rows: 61, test_positives: 32, average: macro, fidelity: assumed, headline: true}
      - {source: Table 10, learner: knn, accuracy: "90.16%", precision: "90.26%", recall: "90.38%", f1: "90.32%",
         test_rows: 61, test_positives: 32, average: macro, fidelity: assumed}
      - {source: Table 10, learner: decision_tree, accuracy: "81.97%", precision: "82.43%", recall: "82.39%", f1: "82.41%",
         test_rows: 61, test_positives: 32, average: macro, fidelity: assumed}
      - {source: Table 10, learner: random_forest, accuracy: "85.25%", precision: "85.82%", recall: "85.29%", f1: "85.55%",
         test_rows: 61, test_positives: 32, average: macro, fidelity: assumed}
      - {source: Table 10, learner: logistic, accuracy: "88.52%", precision: "88.56%", recall: "89.46%", f1: "89.00%",
         test_rows: 61, test_positives: 32, average: macro, fidelity: assumed}
      - {source: Table 10, learner: svm, split: train, accuracy: "92.56%", precision: "93.45%", recall: "92.52%", f1: "92.98%",
         test_rows: 242, test_positives: 133, average: macro, fidelity: assumed}
      - {source: Table 10, learner: knn, split: train, accuracy: "87.60%", precision: "88.82%", recall: "87.63%", f1: "88.23%",
         test_rows: 242, test_positives: 133, average: macro, fidelity: assumed}
      - {source: Table 10, learner: decision_tree, split: train, accuracy: "100%", precision: "100%", recall: "100%", f1: "100%",
         test_rows: 242, test_positives: 133, average: macro, fidelity: assumed}
      - {source: Table 10, learner: random_forest, split: train, accuracy: "100%", precision: "100%", recall: "100%", f1: "100%",
         test_rows: 242, test_positives: 133, average: macro, fidelity: assumed}
      - {source: Table 10, learner: logistic, split: train, accuracy: "87.60%", precision: "88.19%", recall: "87.44%", f1: "87.81%",
         test_rows: 242, test_positives: 133, average: macro, fidelity: assumed}
      - {source: Table 11, learner: svm, split: train, positive: 0, precision: "93%", recall: "90%", f1: "92%",
         test_rows: 242, test_positives: 133, fidelity: assumed}
      - {source: Table 11, learner: svm, split: train, positive: 1, precision: "92%", recall: "95%", f1: "93%",
         test_rows: 242, test_positives: 133, fidelity: assumed}
      - {source: Table 11, learner: svm, positive: 0, precision: "87%", recall: "93%", f1: "90%",
         test_rows: 61, test_positives: 32, fidelity: assumed}
      - {source: Table 11, learner: svm, positive: 1, precision: "93%", recall: "88%", f1: "90%",
         test_rows: 61, test_positives: 32, fidelity: assumed}
      - {source: Table 11, learner: knn, split: train, positive: 0, precision: "88%", recall: "84%", f1: "86%",
         test_rows: 242, test_positives: 133, fidelity: assumed}
      - {source: Table 11, learner: knn, split: train, positive: 1, precision: "88%", recall: "90%", f1: "89%",
         test_rows: 242, test_positives: 133, fidelity: assumed}
      - {source: Table 11, learner: knn, positive: 0, precision: "90%", recall: "90%", f1: "90%",
         test_rows: 61, test_positives: 32, fidelity: assumed}
      - {source: Table 11, learner: knn, positive: 1, precision: "91%", recall: "91%", f1: "91%",
         test_rows: 61, test_positives: 32, fidelity: assumed}
      - {source: Table 11, learner: decision_tree, split: train, positive: 0, precision: "100%", recall: "100%", f1: "100%",
         test_rows: 242, test_positives: 133, fidelity: assumed}
      - {source: Table 11, learner: decision_tree, split: train, positive: 1, precision: "100%", recall: "100%", f1: "100%",
         test_rows: 242, test_positives: 133, fidelity: assumed}
      - {source: Table 11, learner: decision_tree, positive: 0, precision: "78%", recall: "86%", f1: "82%",
         test_rows: 61, test_positives: 32, fidelity: assumed}
      - {source: Table 11, learner: decision_tree, positive: 1, precision: "86%", recall: "78%", f1: "82%",
         test_rows: 61, test_positives: 32, fidelity: assumed}
      - {source: Table 11, learner: random_forest, split: train, positive: 0, precision: "100%", recall: "100%", f1: "100%",
         test_rows: 242, test_positives: 133, fidelity: assumed}
      - {source: Table 11, learner: random_forest, split: train, positive: 1, precision: "100%", recall: "100%", f1: "100%",
         test_rows: 242, test_positives: 133, fidelity: assumed}
      - {source: Table 11, learner: random_forest, positive: 0, precision: "83%", recall: "86%", f1: "85%",
         test_rows: 61, test_positives: 32, fidelity: assumed}
      - {source: Table 11, learner: random_forest, positive: 1, precision: "87%", recall: "84%", f1: "86%",
         test_rows: 61, test_positives: 32, fidelity: assumed}
      - {source: Table 11, learner: logistic, split: train, positive: 0, precision: "88%", recall: "83%", f1: "86%",
         test_rows: 242, test_positives: 133, fidelity: assumed}
      - {source: Table 11, learner: logistic, split: train, positive: 1, precision: "87%", recall: "91%", f1: "89%",
         test_rows: 242, test_positives: 133, fidelity: assumed}
      - {source: Table 11, learner: logistic, positive: 0, precision: "87%", recall: "90%", f1: "88%",
         test_rows: 61, test_positives: 32, fidelity: assumed}
      - {source: Table 11, learner: logistic, positive: 1, precision: "90%", recall: "88%", f1: "89%",
         test_rows: 61, test_positives: 32, fidelity: assumed}

  scores:
    about: The chi-squared score of each of the 60 Cleveland features, on all rows.
    datasets:
      - {name: cleveland_kaggle, positive: 1, missing: [], distinct: true}
    selectors: *sixty_features
    learners: [baseline]
    validation: {test_size: 0.2, stratify: false}
    tuning: none
    leaks: [prepare_before_split]
    seeds: 2  # no split enters these scores
    assumptions:
      - The paper names the crosses but not their making. The bin widths and the coding are inferred from Table 8.
      - The doubled row is dropped here, which is also inferred from the table. The text counts 303 rows.
    claims:
      - source: Table 8
        fidelity: inferred
        feature_scores:
          exang_oldpeak2: "652.854396"
          exang_ca: "263.212119"
          sex_oldpeak2: "252.657949"
          thal_oldpeak2: "247.914913"
          exang_trestbps2: "241.749732"
          thalach: "186.180286"
          oldpeak2: "171.4864"
          fbs_oldpeak2: "164.89897"
          age2_oldpeak2: "139.151372"
          exang_chol2: "131.365522"
          thal_trestbps2: "116.88462"
          thal_chol2: "113.985724"
          thal_ca: "90.668503"
          sex_trestbps2: "78.162433"
          sex_ca: "77.302537"
          oldpeak: "71.692782"
          ca: "71.020719"
          cp: "62.116086"
          age2_ca: "54.956199"
          age2_trestbps2: "53.221349"
          restecg_cp: "51.837075"
          fbs_ca: "43.441045"
          exang: "38.518849"
          age2_chol2: "36.438097"
          sex_chol2: "35.823916"
          fbs_cp: "32.072291"
          restecg_thalach2: "29.718076"
          exang_thalach2: "27.279766"
          age: "22.210517"
          chol: "21.690747"
          exang_slope: "20.48139"
          exang_cp: "18.443334"
          restecg_slope: "18.246965"
          trestbps: "15.094591"
          restecg_trestbps2: "12.462827"
          thal_thalach2: "12.403249"
          slope: "9.677715"
          restecg_oldpeak2: "8.249627"
          sex: "7.72169"
          thal_slope: "7.199342"
          sex_thalach2: "5.89906"
          fbs_trestbps2: "5.897746"
          thal_cp: "5.838268"
          thal: "5.75303"
          thalach2: "5.688919"
          restecg_chol2: "5.639162"
          fbs_slope: "5.480661"
          age2_thalach2: "5.466855"
          fbs_thalach2: "4.64652"
          age2_slope: "4.031292"
          sex_slope: "2.987813"
          restecg: "2.877743"
          age2_cp: "2.324974"
          fbs_chol2: "2.116344"
          age2: "2.00334"
          trestbps2: "1.655964"
          chol2: "0.877493"
          sex_cp: "0.564425"
          restecg_ca: "0.256374"
          fbs: "0.184946"
