"""The official Python client on an episode's MCP routes.

The TypeScript client also holds error results against the tool's `outputSchema`, so that is done here by hand.
"""

import asyncio
import base64

import httpx
import jsonschema
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from support import png_size

AT = {"x": 640, "y": 400}
RIGHT = {
    "screenshot": {},
    "click": {**AT, "screenshot": True},
    "move": AT,
    "drag": {"path": [[600, 400], [640, 400]], "duration_ms": 50},
    "scroll": {**AT, "direction": "down"},
    "type": {"text": "x", "screenshot": True},
    "key": {"keys": ["Escape"]},
    "wait": {"ms": 1},
    "wait_stable": {"screenshot": True},
    "windows": {},
    "accessibility_tree": {},
}
WRONG = [
    ("click", {"x": 9000, "y": 1}),
    ("click", {**AT, "frame_id": "gone"}),
    ("key", {"keys": ["no-such-key"]}),
    ("screenshot", {"region": [0, 0, 9000, 9000]}),
    *((name, {"no_such_argument": 1}) for name in RIGHT),
]


def results(url, token):
    """Each call's arguments, whether it is wrong, its tool and its result."""

    async def talk():
        async with (
            httpx.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120) as http,
            streamable_http_client(url, http_client=http) as (read, write, _),
            ClientSession(read, write) as session,
        ):
            await session.initialize()
            tools = {tool.name.removeprefix("computer_"): tool for tool in (await session.list_tools()).tools}
            return [
                (given, is_wrong, tools[name], await session.call_tool(tools[name].name, given))
                for is_wrong, calls in [(False, RIGHT.items()), (True, WRONG)]
                for name, given in calls
            ]

    answers = asyncio.run(talk())
    for given, is_wrong, tool, result in answers:
        assert bool(result.isError) == is_wrong, (tool.name, given, result)
        assert any(block.type == "text" and block.text for block in result.content)
        images = [png_size(base64.b64decode(block.data)) for block in result.content if block.type == "image"]
        shows = not is_wrong and (tool.name == "computer_screenshot" or "screenshot" in given)
        assert images == ([(1280, 800)] if shows else []), tool.name
    return [(tool, result) for _, _, tool, result in answers]


def test_every_result_fits_its_schema(episode):
    for tool, result in results(episode.mcp_url, episode.agent_token):
        if result.structuredContent is None:
            assert result.isError or tool.outputSchema is None
        elif tool.outputSchema:
            jsonschema.validate(result.structuredContent, tool.outputSchema)


def test_the_plain_route_has_no_structured_content(episode):
    for tool, result in results(episode.mcp_url + "/plain", episode.agent_token):
        assert tool.outputSchema is None and result.structuredContent is None
