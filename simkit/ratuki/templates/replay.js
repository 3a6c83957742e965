const WINDOW_MS = 10000, NOW = 0.6;
const LABEL_PX = 44, MOST_PX_A_MS = 0.2;
const quickest = story.frames.reduce((ms, { event }) => (event ? Math.min(ms, event.ms - event.seen_ms) : ms), WINDOW_MS);
const face = card => (card === 0 ? "W" : String(card));

function stack(frame, { top, height }, index) {
  const active = frame.event && frame.event.stack === index;
  return el(
    "div",
    active ? "stack active" : "stack",
    el("div", "quiet", `stack ${index}`),
    el("span", top ? "card" : "card empty", top ? String(top) : ""),
    el("div", "quiet", height === 1 ? "1 card" : `${height} cards`),
  );
}

function seatBox(frame, seat, viewer) {
  const open = viewer === null || viewer === seat, active = frame.event && frame.event.seat === seat;
  return el(
    "div",
    active ? "seat active" : "seat",
    el("div", "", `${active ? "▶ " : ""}${seat} ${story.seats[seat]}`),
    el("div", "row hand", frame.hands[seat].map(c => (open ? el("span", "card", face(c)) : el("span", "card back")))),
    el("div", "quiet", `won ${frame.won[seat]}, to draw ${frame.left[seat]}`),
    frame.sums ? el("div", "sum", `This round: ${frame.sums[seat]}`) : [],
    el("div", "", "total ", score(frame, seat)),
  );
}

function label(event, viewer) {
  const sign = { play: "", take: "★", miss: "✗", discard: "↓" }[event.action];
  const isSeen = [null, event.seat].includes(viewer) || ["play", "take"].includes(event.action);
  return `${sign}${isSeen ? face(event.card) : ""}${event.action === "discard" ? "" : `→${event.stack}`}`;
}

// A bar runs from the look to the landing, so bars that aim at one stack show a race.
// A narrow screen shows less time, so that each bar has room for its label.
function timeline(frame, viewer) {
  const width = byId("stage").clientWidth - 24;
  const scale = Math.max(width / WINDOW_MS, Math.min(LABEL_PX / quickest, MOST_PX_A_MS));
  const x = ms => NOW * width + scale * (ms - frame.ms);
  const lanes = story.seats.map(() => el("div", "lane", el("div", "now")));
  lanes.forEach(lane => (lane.firstChild.style.left = `${x(frame.ms)}px`));
  story.frames.forEach(({ event, round, caption, captions }, index) => {
    if (!event || round !== frame.round || (viewer !== null && index > current)) return;
    const left = Math.max(x(event.seen_ms), 0), right = x(event.ms);
    if (right < 0 || left > width) return;
    const fits = right - left > LABEL_PX - 1 && right <= width;
    const bar = el("div", `move ${event.action} ${index > current ? "later" : ""}`, fits ? label(event, viewer) : "");
    Object.assign(bar.style, { left: `${left}px`, width: `${right - left}px` });
    Object.assign(bar, { title: captions?.[viewer] ?? caption, onclick: () => go(index) });
    lanes[event.seat].append(bar);
  });
  return el("div", "timeline", lanes.flatMap((lane, seat) => [el("span", "quiet", String(seat)), lane]));
}

function draw(frame, viewer) {
  const key = "Each bar runs from when a player looks at the table to when their card lands. 3→1 is a 3 on stack 1; ★ takes the stack; ✗ lost the race; ↓ is a discard; W is a wild.";
  return [
    el("b", "clock", `Round ${frame.round}, ${(frame.ms / 1000).toFixed(2)} s`),
    timeline(frame, viewer),
    el("div", "stacks", frame.stacks.map((found, index) => stack(frame, found, index))),
    el("div", "seats", story.seats.map((_, seat) => seatBox(frame, seat, viewer))),
    el("div", "quiet", key),
  ];
}

function reference() {
  const rules = "All play at once. A 1 starts a stack, and on a stack goes a card one higher or one lower. A 5 takes the stack.";
  return [el("p", "quiet", rules)];
}

function pause(frame, next) {
  return next.round === frame.round ? next.ms - frame.ms : 2500;
}
