// The game's own names and descriptions, which a replay does not hold.

/** What a page has already drawn keeps the text that it had. */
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

/** A live battle's text. If the game lacks the language it is the source text, and if the call fails, none. */
export function fetchText(battleUrl, token, language) {
  const url = new URL(`${battleUrl}/text`, location.href);
  if (language) url.searchParams.set("language", language);
  return fetch(url, { headers: { authorization: `Bearer ${token}` } })
    .then((response) => response.json())
    .then(({ definitions }) => definitions ?? (language ? fetchText(battleUrl, token, null) : []))
    .catch(() => []);
}
