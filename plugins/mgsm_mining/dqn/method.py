"""The DQN as a method of mining, with its model in the knowledge base."""

import mgsm
from mgsm_mining.dqn.agent import Agent
from mgsm_mining.dqn.exploration import explore
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.methods import Proposal
from mgsm_mining.namespaces import PLUGIN

MODEL_RUN = "mining-dqn"
MODEL_FILE = "model.safetensors"


def propose(kb: mgsm.KnowledgeBase, scorer: Scorer, seed: int) -> Proposal:
    """Goes on training the knowledge base's model, or a new one, until it has found the paths."""
    model = kb.run_file(MODEL_RUN, MODEL_FILE)
    try:
        agent = Agent(seed, model)
    except ValueError as error:
        raise mgsm.InputError(
            str(error),
            file=f"run:{MODEL_RUN}",
            remedy=f"Start a new one with `mgsm remove run:{MODEL_RUN}`.",
        ) from None
    with mgsm.one_thread():
        paths = explore(agent, scorer)
    parameters = {"seed": str(seed), "start": "pretrained" if model else "from scratch"}
    run = mgsm.Run(MODEL_RUN, PLUGIN, parameters=parameters, files={MODEL_FILE: agent.model()})
    return Proposal(paths, [run])
