"""The checks of a game and of the pieces of content in a request."""
