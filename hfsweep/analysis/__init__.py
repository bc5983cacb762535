"""Intervals, comparisons, verdicts and changes between runs. Tables in, tables out."""
