"""Strategy charts as pandas tables: making, grading, reading and writing them."""
