"""What a game is: its rules, units, skills, statuses and spells, and the requests that set up its fights."""
