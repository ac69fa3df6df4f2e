// Where each unit stands. The sides face each other, left and right or, on a narrow screen, bottom and top.

// Sizes are in em, and a layout chooses how many pixels an em is.
const SHAPES = {
  full: { width: 8.4, height: 10, largest: 21, smallest: 9.6 },
  tile: { width: 7.8, height: 4.3, largest: 14, smallest: 9.4 },
};
const LARGE_UNIT_SCALE = 1.6;
const LANE_GAP = 0.7;
const MARGIN_PX = 6;
const CROWD_SIZE = 24;

const sum = (values) => values.reduce((total, value) => total + value, 0);

function rowsOf(units) {
  const rows = new Map();
  for (const unit of [...units].sort((a, b) => a.row - b.row || a.slot - b.slot)) {
    if (!rows.has(unit.row)) rows.set(unit.row, []);
    rows.get(unit.row).push(unit);
  }
  return [...rows.values()];
}

/** A row that is too long for the screen stands in several lines of about equal length. */
function linesOf(row, longest) {
  const length = Math.ceil(row.length / Math.ceil(row.length / longest));
  return Array.from({ length: Math.ceil(row.length / length) }, (_, i) => row.slice(i * length, (i + 1) * length));
}

/** The way to stand that lets the units be drawn largest. Depth runs away from the enemy, and breadth along a line. */
function arrange(units, shape, room, isLarge) {
  const { width, height, largest } = SHAPES[shape];
  const [deep, broad] = room.vertical ? [height, width] : [width, height];
  const size = (unit) => (shape === "full" && isLarge(unit) ? LARGE_UNIT_SCALE : 1);
  const thickness = (line) => deep * Math.max(...line.map(size));
  const length = (line) => broad * sum(line.map(size));
  const rows = rowsOf(units);
  let best = { em: 0 };
  for (let longest = Math.max(1, ...rows.map((row) => row.length)); longest > 0; longest--) {
    const lanes = rows.map((row) => linesOf(row, longest));
    const depth = sum(lanes.flat().map(thickness)) + LANE_GAP * lanes.length;
    const breadth = Math.max(0, ...lanes.flat().map(length));
    const em = Math.min(room.depth / depth, room.breadth / breadth, largest);
    // Breaking a row up has to be worth it.
    if (em > best.em * (best.em > 13 ? 1.25 : 1.02)) best = { shape, em, lanes, depth, broad, size, thickness, length };
  }
  return best;
}

function choose(sides, rooms, isLarge) {
  const plans = sides.map((units, side) => {
    const room = rooms[side];
    const fullSize = arrange(units, "full", room, isLarge);
    return fullSize.em >= SHAPES.full.smallest ? fullSize : arrange(units, "tile", room, isLarge);
  });
  if (plans[0].shape === plans[1].shape) plans[0].em = plans[1].em = Math.min(plans[0].em, plans[1].em);
  return plans;
}

function place(plan, side, room, layout) {
  const { em, lanes, shape } = plan;
  const stretch = Math.min(room.depth / (plan.depth * em), shape === "full" ? 1.25 : 1.05);
  const toward = (side === 0) === room.vertical ? 1 : -1;
  const point = (depth, across) => {
    const along = room.middle + toward * (room.gap / 2 + depth);
    return room.vertical ? { x: across + MARGIN_PX, y: along } : { x: along, y: across + MARGIN_PX };
  };
  let depth = (room.depth - plan.depth * em * stretch) / 2;
  for (const lane of lanes) {
    const start = depth;
    depth += (LANE_GAP * em * stretch) / 2;
    for (const line of lane) {
      const thickness = plan.thickness(line) * em * stretch;
      const spread = Math.min(
        room.breadth / (plan.length(line) * em),
        shape === "full" ? (room.vertical ? 1.5 : 1.2) : 1.05,
      );
      let across = (room.breadth - plan.length(line) * em * spread) / 2;
      for (const unit of line) {
        const step = plan.broad * plan.size(unit) * em * spread;
        const width = room.vertical ? step : thickness;
        layout.places.set(unit.id, {
          ...point(depth + thickness / 2, across + step / 2),
          em: em * plan.size(unit),
          shape,
          width,
        });
        across += step;
      }
      depth += thickness;
    }
    depth += (LANE_GAP * em * stretch) / 2;
    if (lanes.length > 1)
      layout.lanes.push({ row: lane[0][0].row, from: point(start + 2, 0), to: point(depth - 2, room.breadth) });
  }
}

/** Each unit's centre, size and shape. A crowd that would be too small to read gets a taller field instead. */
export function layOutUnits(units, width, height, vertical, isLarge) {
  const sides = [0, 1].map((side) => units.filter((unit) => unit.side === side));
  const crowded = units.length > CROWD_SIZE;
  const gap = vertical ? 14 : width * (crowded ? 0.025 : 0.07);
  // A crowd that faces a few takes most of the ground.
  const share = crowded ? Math.max(0.25, Math.min(sides[0].length / units.length, 0.75)) : 0.5;
  const inView = height;
  for (let tries = 0; ; tries++, height *= 1.08) {
    const along = vertical ? height : width;
    const rooms = [share, 1 - share].map((part, side) => ({
      vertical,
      gap,
      middle: along * (vertical ? 1 - share : share),
      depth: along * part - gap / 2 - MARGIN_PX,
      breadth: (vertical ? width : crowded && sides[side].length <= 4 ? inView : height) - 2 * MARGIN_PX,
    }));
    const plans = choose(sides, rooms, isLarge);
    if (tries < 40 && plans.some((plan) => plan.em < SHAPES.tile.smallest)) continue;
    const layout = { width, height, places: new Map(), lanes: [] };
    plans.forEach((plan, side) => plan.lanes && place(plan, side, rooms[side], layout));
    return layout;
  }
}
