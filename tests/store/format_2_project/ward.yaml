datasets: [{path: ward.csv, target: died, external: other.csv}]
learners: [logistic, naive_bayes]
seeds: 1
validation: {folds: 3}
tuning: {trials: 2, folds: 2}
