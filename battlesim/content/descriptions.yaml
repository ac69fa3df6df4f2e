# What an editor shows for each field, by class and key. A class without a text for a field uses its base class's.
definitions.Game:
  rules: The numbers and formulas that hold for every fight.
  stats: The default of each stat, for units that do not give it.
  stat_limits: The lowest and highest value that a stat can have, after its modifiers.
  pools: Whole numbers between 0 and a maximum, such as mana or a break bar.
  elements: "Scales damage by its element and then the target's, as in {fire: {wood: 1.5}}."
  targets: The game's own named targets, made from the built-in groups.
  statuses: Buffs, debuffs, shields and passives, by id.
  skills: What units do on their turns, by id.
  ais: Named lists of AI rules that units can share.
  units: Unit templates, by id.
  spells: What players and commanders cast, by id.
  commanders: Minds that cast a side's spells, by id.
  intended: "What check reports and you mean as it is, each with your reason, as in {units.wall.stats.atk: It never hurts}."
  tables: CSV and xlsx files that hold unit stats or parameters by level.
  like: Start as a copy of another of this kind. stats, params, show and desires merge; other fields replace.
definitions.Definition:
  name: What a client shows.
  tags: Words that formulas, filters and blocks can ask for.
  show: Your own keys for the client, such as an animation's name. Text and whole numbers.
definitions.Rules:
  turn_ms: How long a unit of speed 100 takes to fill its gauge.
  time_limit_ms: When a fight times out, in battle time.
  ties: Who goes first among equals. random is one seeded order of all units; slot is side 0 first, then by slot.
  variance: A skill's damage is scaled by a uniform draw from 1 ± this.
  crit_chance: The chance of a critical hit, from 0 to 1, as in a.crit.
  crit_scale: Scales a critical hit.
  hit_chance: The chance that an attack hits, from 0 to 1.
  miss_scale: Above 0, a miss is a glancing hit that deals this share.
  resist_chance: The chance that a status put on an enemy is resisted.
  defence_scale: Scales all damage that lacks pierce, as in 100 / (100 + b.def).
  element_scale: Scales all damage, on top of the elements table.
  start_gauge: In bars, for a unit as it enters.
  timeout_score: &score Summed over each side's units, each as a. The higher sum wins a timeout.
  slots: Summons stop when a side has this many slots.
  wave_pause_ms: The pause as a new wave enters.
  passives: Passives that every unit bears.
definitions.Pool:
  per: Whether each unit has its own, or a team shares one.
  max: Its maximum, read once as the unit enters. With 0, the unit has no such pool.
  start: What it holds at first.
definitions.Unit:
  stats: Numbers by name. Every unit needs max_hp and speed, here, in a table or from the game's defaults.
  element: Its element, which its skills also have unless they name another.
  row: &row front (0), back (1), or a number up to 9.
  skills: In order of preference, so the basic attack goes last.
  passives: Statuses borne for the whole fight.
  ai: A list of AI rules, or the id of one under ais.
definitions.Passive:
  status: The status to bear.
  with: Values for its parameters.
definitions.Ai:
  use: The id of a list of rules under ais.
  rules: The first rule whose skill is usable and whose if and chance pass decides the turn.
definitions.AiRule:
  if: Whether the rule applies. b is the first target.
  chance: The chance that the rule applies, from 0 to 1.
  weight: Draws this rule against the later ones that have a weight and also apply.
  skill: The skill to use.
  target: In place of the skill's own target.
definitions.Skill:
  params: &params Named numbers that formulas read as p.NAME. A list gives one for each level.
  element: &element The element of its damage.
  target: &target Whom it goes at. A name such as first_enemy, a list of names, or a mapping that narrows them down.
  if: Whether it is used this turn. b is its first target.
  chance: The chance that it is used this turn, from 0 to 1.
  cost: "What it takes from each pool, as in {mana: 30}. hp can be paid, but never the last point."
  cooldown_ms: From one use to the next.
  cooldown_turns: How many of its user's turns it then sits out.
  start_cooldown_ms: How long it must wait after its user enters.
  start_cooldown_turns: How many turns it sits out after its user enters.
  windup_ms: How long after the turn it lands. It can be interrupted meanwhile.
  pause_ms: &pause How long the world holds still while the client animates this.
  retarget: &retarget Whether it chooses again when its target is gone by the time it lands.
  effects: &effects What happens, in order. Each effect has one verb, such as damage, heal or apply.
definitions.Spell:
  params: *params
  element: *element
  target: *target
  cast_ms: From the cast to its landing.
  cooldown_ms: From one cast to the next.
  charges: Casts in one fight. Left out, unlimited.
  pause_ms: *pause
  retarget: *retarget
  effects: *effects
definitions.Status:
  hidden: Keeps it out of the replay, and out of a commander's sight.
  params: *params
  duration_ms: It ends after this long. With no duration of any kind it never ends.
  turns: It ends after this many of the bearer's turns.
  charges: It ends when its triggers have fired this many times.
  bearer_element: The bearer's element while it lasts.
  every_ms: How often it ticks.
  every_turns: It ticks once in this many of the bearer's turns.
  tick: The effects of a tick. a is the unit that applied it and b its bearer.
  stacking: What applying it to a unit that has it does.
  strength: What stacking of strongest compares.
  per_source: Each applier has a copy of its own.
  max_stacks: The most stacks, or the most independent copies.
  group: A unit holds one status of a group. A new one replaces the others.
  dispellable: If false, only a filter that names its id can remove or change it.
  survives_death: It stays when its bearer dies.
  survives_wave: It stays when a new wave enters.
  add: &add Adds to stats, once for each stack.
  scale: &scale Multiplies stats, once for each stack.
  modifiers: More modifiers, each with its own condition or reach.
  absorb: Makes it a shield of this size.
  blocks: What it stops.
  skills: A list that replaces the bearer's skills and AI.
  swap: "Skills to use in place of others, as in {strike: rend}."
  triggers: Effects that run when something happens.
  on_apply: Effects that run each time it is applied. For a passive, as its bearer enters.
  on_expire: Effects that run when its time or turns run out.
  on_end: Effects that run however it ends, except with its bearer's death or a wave.
definitions.StatLimit:
  min: The stat is never below this.
  max: The stat is never above this.
definitions.Modifier:
  to: Whom it reaches. Anything but self makes an aura.
  if: Whether it applies at the moment.
  add: *add
  scale: *scale
definitions.Blocks:
  turns: The bearer's turns are skipped, and its queued actions dropped.
  skills: Stops the bearer's skills. true, or the ids and tags to stop.
  passives: Switches off the bearer's passives. true, or the ids and tags to stop.
  damage: Stops damage to the bearer. true, or the elements, ids and tags to stop.
  healing: Stops healing to the bearer. true, or the ids and tags to stop.
  statuses: Stops statuses from being applied to the bearer. true, or the ids and tags to stop.
  targeting: Enemies' target rules that have a take cannot choose the bearer.
  revival: The bearer cannot be revived. Give the status survives_death.
definitions.Trigger:
  on: The event to watch.
  source: Whose doing it must be, seen from the bearer.
  target: Whom it must happen to, seen from the bearer.
  if: Whether it fires. a is the bearer and b the other party.
  chance: The chance that it fires, from 0 to 1.
  limit: How often it may fire.
  priority: Higher fires first.
  spend: Whether firing spends one of the status's charges.
  effects: *effects
definitions.TriggerLimit:
  per_action: The most firings in one action.
  per_turn: The most firings in anyone's turn.
  per_battle: The most firings in a fight.
  cooldown_ms: From one firing to the next.
selectors.Selector:
  from: A group such as enemies or allies, a named target, or a list of them.
  of: The unit that the group is relative to.
  where: Keeps the units for which this holds. b is each in turn.
  order: Lowest first, or random. For the highest first, write -b.atk.
  weight: In place of order, a random draw in proportion to this.
  take: How many. Left out, all.
effects.Effect:
  to: Its own targets, chosen when it runs. Left out, the current targets.
  if: Whether it happens. b is the target.
  chance: The chance that it happens, from 0 to 1.
  as: A name for its result, which later effects can read, as in hit.dealt.
effects.Damage:
  damage: Deals this much, as in a.atk * 2 - b.def.
  tags: &tags Words that triggers and blocks can ask for.
  element: In place of the skill's element.
  hit: In place of the rules' hit chance. true cannot miss.
  crit: In place of the rules' crit chance. false never crits.
  pierce: Ignores the rules' defence_scale.
  bypass_shields: Goes straight to hp.
  credit: The unit whose meters count this damage, such as event.source.
effects.Heal: {heal: Heals the living by this much., tags: *tags}
effects.Revive: {revive: Brings the dead back with this much hp.}
effects.Gauge: {gauge: Adds this many bars to the gauge. A negative number drains it.}
effects.Pool:
  pool: Changes this pool, or hp. That is neither damage nor healing.
  add: The change.
  set: The new value.
effects.Cooldown:
  cooldown: Changes the cooldowns of the target's skills with this id or tag, or all.
  ms: The change in time. A negative number shortens it.
  turns: The change in turns. A negative number shortens it.
  set: Ends the cooldown, or starts it in full.
effects.Apply:
  apply: Applies this status, at the skill's level.
  with: Sets its parameters to values read now.
  stacks: How many stacks.
  duration_ms: &duration In place of all the status's own durations.
  turns: *duration
  charges: *duration
  resist: In place of the rules' resist chance.
  credit: The unit whose meters count the damage that this status does to its enemies, such as event.source.
effects.StatusEdit:
  take: The most statuses to touch.
  order: Which to take first.
  applied_by: Keeps to the statuses from this unit, such as self.
effects.Remove: {remove: "Ends the statuses with this id or tag, or all, or this."}
effects.Move:
  move: Gives away the statuses with this id or tag, with what they have left.
  onto: Who gets them.
  copy: The target keeps its own.
effects.Lengthen:
  lengthen: Adds to the durations of the statuses with this id or tag.
  ms: The change in time.
  turns: The change in turns.
  charges: The change in charges.
effects.Restack: {restack: Changes the stacks of the statuses with this id or tag., add: The change. At 0 stacks they end.}
effects.Tick: {tick: Makes the statuses with this id or tag tick now.}
effects.Act:
  act: Queues this skill, or basic for the unit's last, as a counter, an assist or a follow-up.
  by: Who uses it. Left out, self.
  tags: Join the skill's own tags.
  retarget: Chooses for itself if the units that it was given are dead by then.
effects.ExtraTurn: {extra_turn: Gives each target this many extra turns. true is one.}
effects.Interrupt: {interrupt: Ends each target's wind-up.}
effects.Reposition: {reposition: Moves each target to this row.}
effects.Summon:
  summon: Adds a unit of this template to the actor's side.
  stats: In place of the template's.
  row: *row
  effects: Run on the new unit.
effects.Alter: {alter: In a trigger. Changes the pending event or cancels it.}
effects.Alteration:
  amount: The new amount, as in event.amount * 0.8.
  target: Who gets it instead.
  crit: Whether it is critical.
  cancel: It does not happen, and no later trigger sees it.
  tags: Adds tags that later triggers can ask for.
effects.Cue: {cue: Puts this word in the replay for the client.}
effects.Call: {call: Runs the game's own Python effect of this name., with: The values to pass to it.}
effects.Branch: {then: Effects that run if the if and the chance pass., else: Effects that run otherwise.}
effects.Repeat: {repeat: Runs the effects this many times. i counts from 0., effects: *effects}
effects.Each: {each: Runs the effects for each unit of this target in turn., effects: *effects}
effects.Pick: {pick: Runs one of these options. It is drawn by weight.}
effects.Option: {if: Whether it can be drawn., weight: How likely it is beside the others., effects: *effects}
effects.Let: {let: Names numbers for later effects.}
commanders.Commander:
  name: What an explanation calls it.
  reaction_ms: How old what it sees is.
  jitter_ms: Each step of a plan is late by a draw from 0 to this.
  threshold: The share by which another desire must be better to take over.
  cooldown_ms: The least time from taking up one desire to taking up the next.
  desires: What it may want, by name.
commanders.Desire:
  utility: How much it wants this, from what a player can see. At 0 or below, not at all.
  plan: The spells to cast, in order. An empty plan holds fire.
commanders.PlanStep:
  spell: Casts this spell, and waits for it to land.
  target: Aims it at the first unit of this target. Left out, the spell chooses.
  wait_ms: Waits this long instead.
tables.TableFile:
  file: A CSV or xlsx file in the game's folder, relative to this file.
  holds: The section whose stats or parameters it gives.
  sheet: The workbook's sheet, if it has several.
  encoding: For a CSV file in a legacy encoding, such as gbk or windows-1252.
  decimal: The decimal mark, where a number such as 1.500 is ambiguous.
request.Request:
  fingerprint: In a record, the content that it was made with.
  rules_version: In a record, the engine's rules that it was made under.
  digest: In a record, a digest of the fight's outcome.
  seed: A whole number or text. Left out, one is drawn and kept in the record.
  teams: Side 0 and side 1.
  passives: Stage rules, which every unit bears.
  time_limit_ms: In place of the game's.
  timeout_score: *score
  casts: Players' casts, each at its playback time.
  surrender: A side gives up.
request.TeamRequest:
  name: What a client shows.
  units: The first line-up, by slot.
  waves: Line-ups that enter one after another, each when the last is dead.
  spells: The spells that this side can cast.
  commander: The commander that casts them. The side then takes no other casts.
  levels: The level of each spell.
  passives: Passives that each of its units bears.
  pools: What its team pools hold at first.
request.UnitRequest:
  id: Names it in events and results. Left out, a1, a2 and so on, or b1, b2.
  template: The id of a unit in the content.
  name: In place of the template's.
  stats: In place of the template's values.
  hp: What it starts with. Left out, all; 0 is dead.
  row: *row
  level: The level of its skills and passives.
  levels: The level of single skills and passives.
  skills: In place of the template's.
  passives: Added to the template's.
  ai: In place of the template's.
  pools: What its pools hold at first.
  cooldowns_ms: How long each skill must wait at first.
  cooldowns_turns: How many turns each skill sits out at first.
request.CastRequest:
  side: 0 or 1.
  spell: One of that team's spells.
  at_ms: When the cast is made, in playback time.
  lands_at_ms: In a record, when it landed.
  target: The id of the unit that it is aimed at.
request.Surrender: {side: Who gives up., at_ms: When. It is in playback time.}
