"""SAC, TD3 and PPO from stable-baselines3, sized for one core.

The three make the same number of updates: one for each step of all the episodes.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from stable_baselines3 import PPO, SAC, TD3
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.noise import NormalActionNoise

from mgsm_stock.paper.lockstep import Lockstep

Agent = TypeVar("Agent", bound=BaseAlgorithm)

LEARNING_RATE = 0.0005
DISCOUNT = 0.95


def sac(episodes: Lockstep, seed: int, **changes: Any) -> SAC:
    entropy = {"ent_coef": "auto_0.01", "target_entropy": -2.0 * episodes.action_size}
    return _made(SAC, episodes, seed, _replaying(episodes) | entropy | changes)


def td3(episodes: Lockstep, seed: int) -> TD3:
    # The default smoothing would blur an order by five units.
    smoothing = {"target_policy_noise": 0.02, "target_noise_clip": 0.05}
    return _made(TD3, episodes, seed, _replaying(episodes) | smoothing)


def ppo(episodes: Lockstep, seed: int) -> PPO:
    settings = {"n_steps": 24, "n_epochs": 6, "batch_size": 6 * episodes.num_envs}
    return _made(PPO, episodes, seed, settings | {"gae_lambda": 0.8})


AGENTS: dict[str, Callable[[Lockstep, int], BaseAlgorithm]] = {"SAC": sac, "TD3": td3, "PPO": ppo}


def _replaying(episodes: Lockstep) -> dict[str, Any]:
    """The first episodes pile up stock by the thousand. A short buffer and a quick target network
    forget them, and noise lets the critics tell the effect of an order from that of the state."""
    noise = np.full(episodes.action_size, 0.2)
    return {
        "buffer_size": 20_000,
        "tau": 0.2,
        "action_noise": NormalActionNoise(0 * noise, noise),
        "batch_size": 256,
        "train_freq": 4,
        "gradient_steps": 4,
    }


def _made(
    algorithm: Callable[..., Agent], episodes: Lockstep, seed: int, settings: dict[str, Any]
) -> Agent:
    # With its default memory, Adam would crawl long after the first, huge gradients.
    network = {"net_arch": [64, 64], "optimizer_kwargs": {"fused": True, "betas": (0.9, 0.98)}}
    settings = {"learning_rate": LEARNING_RATE, "gamma": DISCOUNT} | settings
    agent = algorithm(
        "MlpPolicy", episodes, policy_kwargs=network, seed=seed, device="cpu", **settings
    )
    # The default logger leaves a folder behind for each run.
    agent.set_logger(Logger(None, []))
    return agent
