"""Goes from a request to a witnessed bundle with the official MCP client, which checks each result's schema.

Arguments: the deskcap binary, a folder to write in, and the scenario as JSON.
"""

import asyncio
import json
import sys
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

binary, folder, scenario = sys.argv[1], Path(sys.argv[2]), json.loads(sys.argv[3])


class Computer:
    def __init__(self, session):
        self.session, self.named, self.progress = session, {}, []

    async def note(self, progress, total, message):
        self.progress.append(message)

    async def call(self, tool, **arguments):
        result = await self.session.call_tool(tool, {**self.named, **arguments}, progress_callback=self.note)
        assert not result.isError, (tool, arguments, result.structuredContent)
        self.images = [block for block in result.content if block.type == "image"]
        return result.structuredContent

    async def start(self, source):
        started = await self.call("start_build_computer", source=source)
        assert self.images and started["backend"] == "local", started
        self.named = {"computer_id": started["computer_id"]}
        return self

    async def perform(self, steps):
        for action, arguments in steps:
            await self.call("act_on_build_computer", action=action, **arguments)
            await self.call("act_on_build_computer", action="wait_stable")


async def main():
    server = StdioServerParameters(command=binary, args=["mcp"])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        assert len((await session.list_tools()).tools) == 13
        guide = await session.get_prompt("build_environment", {"request": "make me a task"})
        assert "start_build_computer" in guide.messages[0].content.text

        builder = await Computer(session).start(scenario["request"])
        assert (await builder.call("start_build_capture"))["ready"] and builder.images
        await builder.call("mark_build_checkpoint", name="seed")
        await builder.perform(scenario["edit"])
        assert (await builder.call("mark_build_checkpoint", name="end"))["counts"]["modified"] >= 1
        stopped = await builder.call("stop_build_capture", prompt=scenario["prompt"])
        assert stopped["draft"]["task"]["checks"], stopped
        await builder.call("export_build_environment", directory=str(folder / "bundle"))

        witness = await Computer(session).start({"kind": "bundle", "path": str(folder / "bundle")})
        results = []
        for stage, steps in [
            ("seed", []),
            ("after_edit", scenario["edit"]),
            ("near_miss", scenario["near_miss"]),
            ("after_reset", [("reset", {})]),
        ]:
            await witness.perform(steps)
            results.append((await witness.call("check_build_task", stage=stage))["result"])
        assert any("settle" in line for line in witness.progress), witness.progress
        for computer in (builder, witness):
            await computer.call("close_build_computer")
        print(*results)


asyncio.run(main())
