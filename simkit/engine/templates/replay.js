// A frame stores only the places that changed. `looks` has all of them, for each frame.
const board = story.board;
const looks = story.frames.reduce((all, frame) => (all.push({ ...all.at(-1), ...frame.changes }), all), []);
const SUITS = { C: "♣", D: "♦", H: "♥", S: "♠" };
const MOST_IN_ORDER = 12, MOST_WITH_COLUMNS = 8, MOST_TOLD = 5;
const pileNames = looks.flatMap(all => Object.entries(all).flatMap(([n, [shown]]) => (board.places[n].has_cards && shown.items) || []));
const isFrenchDeck = pileNames.length > 0 && pileNames.every(name => /^(10|[2-9TJQKA])[CDHS]$/.test(name));

function seen(index, number, viewer) {
  const all = looks[index][number];
  return all[viewer === null ? 0 : viewer + 1] ?? all[0];
}

function tally(names) {
  return names.reduce((counts, name) => counts.set(name, (counts.get(name) ?? 0) + 1), new Map());
}

function card(name, { copies = 1, mark = "", isSmall = false, note = "" } = {}) {
  const columns = Object.entries(Object.hasOwn(board.cards, name) ? board.cards[name] : {});
  const suit = isFrenchDeck ? name.at(-1) : "";
  const brief = isSmall ? [] : columns.filter(([, cell]) => !cell.includes(" "));
  const node = el(
    "span",
    `piece ${mark} ${suit && `suit-${suit}`}`,
    el("b", "", suit ? name.slice(0, -1) + SUITS[suit] : name, copies > 1 ? ` ×${copies}` : ""),
    brief.map(([column, cell]) => el("small", "", `${column}: ${cell}`)),
    [note, mark].filter(Boolean).map(words => el("em", "", words)),
  );
  node.title = columns.map(([column, cell]) => `${column}: ${cell}`).join("\n");
  return node;
}

// New cards are taken to be the last of their kind. A long pile is sorted into kinds.
function pile(place, names, before) {
  const had = tally(before), has = tally(names), isSmall = has.size > MOST_WITH_COLUMNS || place.seen_by === "nobody";
  const gone = [...had].filter(([name, count]) => count > (has.get(name) ?? 0));
  const isLong = names.length > MOST_IN_ORDER, met = new Map(), groups = [];
  names.forEach((name, index) => {
    met.set(name, (met.get(name) ?? 0) + 1);
    const mark = met.get(name) > (had.get(name) ?? 0) ? "new" : "";
    const note = isLong && has.size < names.length && index === names.length - 1 ? "on top" : "";
    const same = (isLong ? groups : groups.slice(-1)).find(g => g.name === name && g.mark === mark && !note);
    same ? same.copies++ : groups.push({ name, mark, note, copies: 1, isSmall: isSmall || isLong });
  });
  return [
    ...groups.map(group => card(group.name, group)),
    ...gone.map(([name, count]) => card(name, { copies: count - (has.get(name) ?? 0), mark: "gone", isSmall: true })),
  ];
}

function value(now, before) {
  return now === before ? el("b", "", now) : el("span", "", el("span", "quiet", `${before} → `), el("b", "", now));
}

function contents(place, now, before) {
  if (typeof now === "string") {
    if (now === "?") return [el("span", "piece back", "unseen")];
    if (place.has_cards && now !== "-") return pile(place, [now], typeof before === "string" && !"-?".includes(before) ? [before] : []);
    return [value(now, typeof before === "string" ? before : now)];
  }
  if (now.rows || (now.items && !place.has_cards)) {
    const old = before.rows ?? [before.items];
    const cell = (x, r, c) => el("td", x === (old[r]?.[c] ?? x) ? "" : "changed", x);
    return [el("div", "grid", el("table", "", (now.rows ?? [now.items]).map((row, r) => el("tr", "", row.map((x, c) => cell(x, r, c))))))];
  }
  if (now.counts) {
    const old = before.counts ?? now.counts, names = [...new Set([...Object.keys(now.counts), ...Object.keys(old)])];
    const count = (from, name) => (Object.hasOwn(from, name) ? from[name] : "0");
    return names.map(name => el("span", count(old, name) === count(now.counts, name) ? "count" : "count changed", `${name} `, value(count(now.counts, name), count(old, name))));
  }
  if (now.items) return pile(place, now.items, before.items ?? now.items);
  const back = el("span", "piece back", value(String(now.unseen), String(before.unseen ?? now.unseen)), el("small", "", "unseen"));
  const known = [...tally(now.known)].map(([name, copies]) => card(name, { copies, isSmall: true, note: "known" }));
  return now.unseen || before.unseen ? [back, ...known] : [];
}

const PRIVACY = { nobody: "face down", owner: "only its owner sees it", others: "only the others see it", team: "only the team sees it" };

function placeBox(frame, place, number, viewer) {
  const now = seen(current, number, viewer), before = "mover" in frame ? seen(current - 1, number, viewer) : now;
  const isChanged = JSON.stringify(now) !== JSON.stringify(before), parts = contents(place, now, before);
  const size = now.items && place.has_cards && now.items.length > 1 ? ` (${now.items.length})` : "";
  const privacy = viewer === null && PRIVACY[place.seen_by] ? el("span", "quiet", `, ${PRIVACY[place.seen_by]}`) : "";
  const row = el("div", "row", parts.length ? parts : el("span", "quiet", "empty"));
  const label = [place.name, size, privacy];
  const isFolded = viewer === null && place.seen_by === "nobody" && now.items?.length > MOST_IN_ORDER;
  const className = `place ${isChanged ? "changed" : ""}`;
  return isFolded ? el("details", className, el("summary", "label", label), row) : el("div", className, el("div", "label", label), row);
}

function area(frame, seat, viewer) {
  const own = board.places.flatMap((place, number) => (place.seat === seat ? [placeBox(frame, place, number, viewer)] : []));
  return el("div", "places", own);
}

function seatBox(frame, seat, viewer) {
  const gain = "mover" in frame ? frame.scores[seat] - story.frames[current - 1].scores[seat] : 0;
  const badges = [viewer === seat && "your view", frame.mover === seat && "just moved", frame.turn === seat && "▶ to move"];
  return el(
    "section",
    `seat ${frame.mover === seat ? "mover" : ""} ${frame.turn === seat ? "next" : ""}`,
    el(
      "header", "",
      el("b", "", named(seat)),
      el("span", gain ? "changed" : "", "score ", score(frame, seat), gain ? ` (${gain > 0 ? "+" : ""}${gain})` : ""),
      badges.filter(Boolean).map(words => el("span", "badge", words)),
    ),
    board ? area(frame, seat, viewer) : "",
  );
}

// The forced answers that followed a move, and where cards went, as far as the viewer sees.
function aftermath(index, viewer) {
  const frame = story.frames[index];
  const forced = frame.then.filter(each => !each.hidden_from.includes(viewer)).map(each => `${named(each.seat)} ${each.said}, having no choice.`);
  if (!board || !("mover" in frame)) return forced.join(" ");
  const title = place => (place.seat === null ? place.name : `seat ${place.seat}'s ${place.name}`);
  const lost = [], gained = [], values = [];
  for (const number of Object.keys(frame.changes)) {
    const place = board.places[number], [now, before] = [index, index - 1].map(at => seen(at, number, viewer));
    if (place.has_cards && now.items && before.items) {
      const has = tally(now.items), had = tally(before.items);
      const surplus = (a, b) => [...a].flatMap(([name, count]) => Array(Math.max(0, count - (b.get(name) ?? 0))).fill(name));
      lost.push(...surplus(had, has).map(name => [name, place]));
      if (place.seen_by === "all") gained.push(...surplus(has, had).map(name => [name, place]));
    } else if (typeof now === "string" && now !== before && place.seat !== null) values.push(`${title(place)}: ${now}`);
  }
  const moved = gained.map(([name, place]) => {
    const sources = lost.filter(([other]) => other === name).map(([, from]) => title(from));
    return `${name}${new Set(sources).size === 1 ? ` from ${sources[0]}` : ""} to ${title(place)}`;
  });
  const changes = [...[...tally(moved)].map(([words, count]) => (count > 1 ? `${count} × ${words}` : words)), ...values];
  const more = changes.length > MOST_TOLD ? ` and ${changes.length - MOST_TOLD} more` : "";
  return [...forced, changes.length ? `(${changes.slice(0, MOST_TOLD).join("; ")}${more})` : ""].join(" ").trim();
}

function reference() {
  const cards = Object.entries(board?.cards ?? {}), columns = [...new Set(cards.flatMap(([, cells]) => Object.keys(cells)))];
  const line = ([name, cells]) => el("li", "", el("b", "", name), " ", columns.filter(c => c in cells).map(c => (cells[c].includes(" ") ? cells[c] : `${c} ${cells[c]}`)).join(" · "));
  return [
    board?.about ? el("p", "quiet", board.about) : "",
    columns.length ? el("details", "", el("summary", "", "What the cards do"), el("ul", "", cards.map(line))) : "",
  ];
}

// A transcript from before version 0.3 has no board, and only its text.
function draw(frame, viewer) {
  const text = (viewer === null ? frame.text : frame.views[viewer]) ?? frame.text;
  return [
    text === undefined ? "" : el("pre", "position", text),
    board ? area(frame, null, viewer) : "",
    el("div", "seats", story.seats.map((_, seat) => seatBox(frame, seat, viewer))),
    board && "mover" in frame ? el("p", "quiet", "What the last move changed is shaded.") : "",
  ];
}

function pause() {
  return 1200;
}
