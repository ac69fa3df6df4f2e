"""The executable effects. Each has a schema class of the same name in `content.effects`."""
