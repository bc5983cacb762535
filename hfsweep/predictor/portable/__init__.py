"""A fitted pipeline as plain data, which can be read back without trusting whoever wrote it."""
