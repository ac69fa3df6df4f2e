"""The browser viewer: one self-contained page for a replay, or for a live battle."""

from battlesim.viewer.browser import open_page
from battlesim.viewer.pages import live_page, replay_page

__all__ = ["live_page", "open_page", "replay_page"]
