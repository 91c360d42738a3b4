"""Answers the calls of Anthropic's computer tool and computer toolset."""

from collections.abc import Mapping
from typing import Any

from anthropic import BaseModel
from anthropic.types import ComputerToolset20260801Param, ImageBlockParam, ToolResultBlockParam
from anthropic.types.beta import BetaToolComputerUse20251124Param

from . import claude_actions
from .answers import Json
from .episode import Episode
from .translating import fields, refusal_text, translated_step


def toolset() -> ComputerToolset20260801Param:
    """The entry for a request's `tools`."""
    return {"type": "computer_toolset_20260801"}


def tool(episode: Episode) -> BetaToolComputerUse20251124Param:
    """The entry for models that take the single tool, and not the toolset."""
    width, height = episode.screen
    return {
        "type": "computer_20251124",
        "name": "computer",
        "display_width_px": width,
        "display_height_px": height,
        "enable_zoom": True,
    }


def respond(episode: Episode, tool_use: BaseModel | Mapping[str, Any]) -> ToolResultBlockParam:
    """Does a `tool_use` block as one step, and gives its `tool_result` block."""
    call = fields(tool_use)

    def name() -> Any:
        return call["name"] if "toolset_name" in call else call["input"]["action"]

    def translate() -> list[Json]:
        return claude_actions.translate(name(), fields(call["input"]))

    step = translated_step(episode, translate)
    result: ToolResultBlockParam = {"type": "tool_result", "tool_use_id": call["id"]}
    if "toolset_name" in call:
        result["toolset_name"] = call["toolset_name"]
    if refusal := refusal_text(step):
        result["is_error"] = True
        result["content"] = [{"type": "text", "text": refusal}]
    elif name() == "cursor_position":
        result["content"] = [{"type": "text", "text": claude_actions.pointer_text(step)}]
    else:
        result["content"] = [_image(claude_actions.picture(step))]
    return result


def _image(png: str) -> ImageBlockParam:
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": png}}
