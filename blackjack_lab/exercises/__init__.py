"""The lessons' exercises: their cases, hints and known mistakes. The solutions are not kept here."""

from blackjack_lab.exercises import beyond, foundations, temporal

EXERCISES = {exercise.name: exercise for module in (foundations, temporal, beyond) for exercise in module.EXERCISES}
