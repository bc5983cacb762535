"""The guards: what in a file would make a figure look better than it is."""
