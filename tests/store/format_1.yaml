# format_1/ was made from this file, and stays as it is: every later hfsweep must open it.
#   hfsweep run tests/store/format_1.yaml --out tests/store/format_1 --no-report
#   sed -i 's|^ "folder": .*| "folder": null,|' tests/store/format_1/manifest.json tests/store/format_1/parts/*.json
#   rm -f tests/store/format_1/parts/lock
name: format_1
datasets: [cleveland]
selectors: [{chi2: {k: 5}}]
learners: [logistic, svm]
seeds: 1
validation: {folds: 2}
tuning: {trials: 2, folds: 2}
papers: [{name: css2024, seeds: 2}]
