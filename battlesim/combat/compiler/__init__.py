"""Turns checked content into the small objects that a fight executes."""
