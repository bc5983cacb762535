"""Sweep and paper files as validated, frozen models, and the grid as candidates."""
