name: prognosis
about: Death within 180 days in heart failure, allowing for patients who were followed for less
datasets:
  - {name: heart_failure, time: time, horizon: 180}
learners:
  - cox: {alpha: 0}   # unpenalised, so that its hazard ratios have intervals
  - logistic
  - splines
  - random_forest
  - xgboost
  - xgboost_survival
seeds: 5
