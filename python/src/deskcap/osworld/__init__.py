"""A stand-in for OSWorld's `desktop_env.desktop_env.DesktopEnv`."""

from .env import DesktopEnv

__all__ = ["DesktopEnv"]
