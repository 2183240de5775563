"""One textbook algorithm per function. Each plays one episode, and knows nothing of Blackjack."""

from blackjack_lab.learners.agent import Learner
from blackjack_lab.learners.monte_carlo import mc_control, mc_prediction, off_policy_mc
from blackjack_lab.learners.multi_step import n_step_sarsa, sarsa_lambda
from blackjack_lab.learners.one_step import double_q_learning, expected_sarsa, q_learning, sarsa, td_prediction

# The settings of `train` that only some learners understand.
SETTINGS: dict[Learner, set[str]] = {
    mc_prediction: {"alpha", "policy"},
    mc_control: {"alpha"},
    td_prediction: {"alpha", "policy"},
    sarsa: {"alpha", "policy"},
    expected_sarsa: {"alpha", "policy", "behaviour", "target_epsilon"},
    q_learning: {"alpha", "behaviour"},
    double_q_learning: {"alpha", "behaviour"},
    off_policy_mc: {"policy", "behaviour", "weighted"},
    n_step_sarsa: {"alpha", "policy", "n"},
    sarsa_lambda: {"alpha", "policy", "lam"},
}
