"""Splits, preparation, tuning and metrics. Knows neither Ray nor the disk."""
