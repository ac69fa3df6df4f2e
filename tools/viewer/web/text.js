// The game's own names and descriptions, which a replay does not hold.

/** Call it before anything reads the replay's names. */
export function applyText(replay, entries) {
  for (const { kind, id, name, descriptions } of entries ?? []) {
    const definition = replay.definition(kind, id);
    if (!definition) continue;
    const lines = descriptions.map(({ level, text }) => (descriptions.length > 1 ? `Level ${level}: ${text}` : text));
    Object.assign(definition, { name, description: lines.join("\n") });
  }
}

/** A tooltip: a first line, and below it the description of what `look` is about. */
export function tooltip(first, look) {
  return look.description ? `${first}\n${look.description}` : first;
}
