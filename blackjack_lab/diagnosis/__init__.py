"""Records a student's own agent, replays learners on that record, and names the one that gives the same table."""
