"""The parts of the report. They choose and word what `hfsweep.analysis` computes."""
