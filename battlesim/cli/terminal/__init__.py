"""A battle that is played in the terminal, for `battlesim play`."""
