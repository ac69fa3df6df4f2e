# The game's spreadsheets. To add a hero, add a row to the roster.
tables:
  roster:
    file: tables/roster.csv
    holds: units
    defines: true
    columns: {Hero: id, HP: max_hp, Icon: show.icon, Colour: show.color}
    other_columns: read
  spells: {file: tables/spells.csv, holds: spells}
  stars: {file: tables/stars.csv, holds: growth}
  gear: {file: tables/gear.csv, holds: gear, defines: true}
  translations: {file: tables/translations.csv, holds: translations}

intended:
  # Remove this, and `battlesim check` lists each name and description that has no German.
  untranslated.de: German is only an example
