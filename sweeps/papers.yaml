# The audit of the five built-in papers. `hfsweep run souza2025` runs one of them.
# docs/papers.md gives the rule for the seeds of each experiment.
name: papers
about: The audit of all five papers
papers: [souza2025, senan2021, css2024, amin2025, zhou2024]
