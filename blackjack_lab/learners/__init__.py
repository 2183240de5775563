"""One textbook algorithm per function. Each plays one episode, and knows nothing of Blackjack."""

from blackjack_lab.learners.monte_carlo import mc_control, mc_prediction, off_policy_mc
from blackjack_lab.learners.multi_step import n_step_sarsa, sarsa_lambda
from blackjack_lab.learners.one_step import double_q_learning, expected_sarsa, q_learning, sarsa, td_prediction

ALL = [mc_prediction, mc_control, td_prediction, sarsa, expected_sarsa, q_learning, double_q_learning]
ALL += [off_policy_mc, n_step_sarsa, sarsa_lambda]
