"""The games, and a model of each. Importing this registers ours with Gymnasium."""

import gymnasium as gym

gym.register("blackjack_lab/Casino-v0", "blackjack_lab.games.casino:CasinoEnv")
gym.register("blackjack_lab/Shoe-v0", "blackjack_lab.games.shoe:ShoeEnv")
gym.register("blackjack_lab/RandomWalk-v0", "blackjack_lab.games.textbook:RandomWalk")
gym.register("blackjack_lab/WindyGridworld-v0", "blackjack_lab.games.textbook:WindyGridworld")
gym.register("blackjack_lab/MaximisationBias-v0", "blackjack_lab.games.textbook:MaximisationBias")
