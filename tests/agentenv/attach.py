"""An agentenv plugin: an environment that is already served at ATTACH_URL. `attach.py NAME` stores one."""

import os
import sys

from agent_env.env.env import DeployedEnv, Env
from agentenv_protocol import client


class Attach(Env):
    type = "attach"
    description = "An exported class that a test serves"

    @classmethod
    def from_dict(cls, data):
        return cls(data["id"], data.get("version"))

    async def deploy(self, **_options):
        url = os.environ["ATTACH_URL"]
        return DeployedEnv(
            env_id=self.id,
            env_version=self.version,
            environment_card=await client.get_card(url),
            environment_card_url=f"{url}/.well-known/agent-env.json",
        )


if __name__ == "__main__":
    Attach.put(id=sys.argv[1])
