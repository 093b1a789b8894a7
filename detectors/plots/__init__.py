"""The numbers behind the plots. Each is small however large the log, and holds all that a slider needs to move it."""
