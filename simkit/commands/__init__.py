"""A package for each command that makes a run or a report. `cli` only reads their flags."""
