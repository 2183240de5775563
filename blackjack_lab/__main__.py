"""`python -m blackjack_lab`, for when the command is not on the PATH."""

from blackjack_lab.cli import main

main()
