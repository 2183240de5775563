"""What the checks of assignments A1 to A3 share: they run a student's agent, and ask `diagnose` about it."""

from dataclasses import replace

import gymnasium as gym

import blackjack_lab as bl

TAXI = "Taxi-v4" if "Taxi-v4" in gym.registry else "Taxi-v3"
SECONDS = 120  # the first diagnosis after installing also compiles the learners


class Referee(gym.Wrapper):
    """Keeps every episode as a list of (state, action, reward), and stops an agent that breaks the rules of play."""

    def __init__(self, game, chance, **options):
        super().__init__(bl.fast(gym.make(game, **options)))
        self.env.reset(seed=chance.randrange(2**32))
        self.action_space.seed(chance.randrange(2**32))
        self.played, self.state, self.seeds = [], None, []

    def reset(self, *, seed=None, options=None):
        if seed is not None and self.seeds[-3:] == [seed] * 3:
            raise ValueError("every reset has the same seed, so every episode has the same luck. Pass no seed.")
        self.seeds.append(seed)
        self.state, info = self.env.reset(seed=seed, options=options)
        self.steps = []
        return self.state, info

    def step(self, action):
        if self.state is None:
            raise ValueError("step was called outside an episode. Reset first, and stop once terminated or truncated.")
        state, reward, terminated, truncated, info = self.env.step(action)
        if not self.steps:
            self.played.append(self.steps)
        self.steps.append((self.state, action, reward))
        self.state = None if terminated or truncated else state
        return state, reward, terminated, truncated, info

    def check_count(self, episodes):
        assert len(self.played) == episodes, f"We asked for {episodes:,} episodes, and it played {len(self.played):,}."


def examine(train, referee, episodes, **meant):
    """Diagnose the table that `train(env)` returns. Gives the report and, if it finds a fault, the verdict."""
    env = bl.record(referee)
    table = train(env)
    referee.check_count(episodes)
    assert table is not None, "It returned None. Is a return statement missing?"
    try:
        report = bl.diagnose(table, env, **meant)
    except (TypeError, ValueError) as error:
        raise AssertionError(f"It must return its table, and nothing else. {error}") from None
    if report:
        return report, None
    # The advice on how to record a run is not for one that we recorded.
    report = replace(report, paragraphs=[part for part in report.paragraphs if "What to try" not in part])
    text = f"We ran it on {referee.unwrapped.spec.id}, for {episodes:,} episodes.\n\n{report}"
    return report, bl.Mistake(report.mistakes[0], text) if report.mistakes else text


def wrong_epsilon(report, epsilon):
    """For a few thousand hands of Blackjack, where ε is found to within 0.02 or so."""
    found = report.settings["epsilon"]
    if abs(found - 2 * epsilon) < 0.07:
        why = "It strays from the greedy action twice as often as it should. A random pick may be any action."
        return bl.Mistake("ε given to the other actions only", why)
    return abs(found - epsilon) > 0.07 and f"With ε = {epsilon}, it plays as if ε were {found:.2f}."


def neglected_action(train, chance):
    """`train(env, episodes)` is to play with ε = 1."""
    referee = Referee(TAXI, chance)
    train(referee, 6)
    actions = [action for steps in referee.played for _, action, _ in steps]
    if min(actions.count(action) for action in range(6)) < len(actions) / 15:
        return "With ε = 1 in Taxi, it neglects some of the six actions. Pick among all of env.action_space.n."
    return None


def one_step_judge(meant, *games):
    """A judge for agent(env, episodes, alpha, epsilon, gamma). Blackjack comes first, where mistakes show best."""

    def judge(agent, chance):
        for game, episodes, options in ("Blackjack-v1", 6000, {}), *games:
            alpha, gamma = chance.choice([0.2, 0.3, 0.4]), chance.choice([0.9, 0.95])
            epsilon = chance.choice([0.2, 0.25, 0.3])
            report, fault = examine(
                lambda env: agent(env, episodes, alpha, epsilon, gamma),  # noqa: B023  # called at once
                Referee(game, chance, **options),
                episodes,
                meant=meant,
                alpha=alpha,
                gamma=gamma,
            )
            if fault := fault or (game == "Blackjack-v1" and wrong_epsilon(report, epsilon)):
                return fault
            if abs(report.settings.get("target_epsilon", epsilon) - epsilon) > 1e-3:
                return f"With ε = {epsilon}, its target averages as if ε were {report.settings['target_epsilon']:.3g}."
        return neglected_action(lambda env, episodes: agent(env, episodes, 0.1, 1.0, 1.0), chance) or True

    return judge
