"""What the adapters of other action formats share."""

from collections.abc import Callable, Mapping
from typing import Any

from .answers import Json, Step
from .episode import Episode
from .errors import Refused

CLICKS: dict[str, Json] = {
    "left_click": {},
    "right_click": {"button": "right"},
    "middle_click": {"button": "middle"},
    "double_click": {"count": 2},
    "triple_click": {"count": 3},
}
# X11 scrolls by notches. Chromium moves this far for one, and models that scroll by pixels learnt it in browsers.
_PIXELS_PER_NOTCH = 120


def translated_step(episode: Episode, translate: Callable[[], list[Json]]) -> Step:
    """Models write malformed calls. That costs the agent a step, and must not end its trainer."""
    hint = "Correct the call, and try again."
    try:
        actions = translate()
    except Refused as refusal:
        return episode.refuse(refusal)
    except KeyError as missing:
        return episode.refuse(Refused("invalid_argument", f"The call lacks {missing}.", hint))
    except (TypeError, ValueError, ArithmeticError) as error:
        return episode.refuse(Refused("invalid_argument", f"The call is malformed: {error}.", hint))
    return episode.step(actions)


def unsupported(name: object) -> Refused:
    return Refused("unsupported", f"This desktop has no action {name!r}.", "Use the mouse and the keyboard.")


def fields(call: Any) -> Json:
    """The fields that are set, of a dict or of an object of a provider's package."""
    given = call.model_dump() if hasattr(call, "model_dump") else call
    if not isinstance(given, Mapping):
        raise TypeError(f"{given!r} is not an object")
    return {name: value for name, value in given.items() if value is not None}


def notches(pixels: float) -> int:
    return max(1, round(abs(pixels) / _PIXELS_PER_NOTCH))


def milliseconds(seconds: float) -> int:
    return round(float(seconds) * 1000)


def refusal_text(step: Step) -> str | None:
    refusal = step["refusal"]
    return f"{refusal['message']} {refusal.get('hint') or ''}".rstrip() if refusal else None


def data_url(png: str) -> str:
    return f"data:image/png;base64,{png}"
