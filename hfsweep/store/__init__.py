"""The run's folder: immutable parts, and the tables that are derived from them."""
