const WINDOW_MS = 10000, NOW = 0.6;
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
    el("div", "", "total ", score(frame, seat)),
  );
}

// A bar runs from the look to the landing, so bars that aim at one stack show a race.
function bar(event, index, now) {
  const sign = { play: "", take: "★ ", miss: "✗ ", discard: "↓ " }[event.action];
  const text = event.action === "discard" ? face(event.card) : `${face(event.card)}→${event.stack}`;
  const node = el("div", `move ${event.action} ${index > current ? "later" : ""}`, sign + text);
  node.style.left = `${100 * (NOW + (event.seen_ms - now) / WINDOW_MS)}%`;
  node.style.width = `${(100 * (event.ms - event.seen_ms)) / WINDOW_MS}%`;
  node.title = story.frames[index].caption;
  node.onclick = () => go(index);
  return node;
}

function timeline(frame, viewer) {
  const lanes = story.seats.map((_, seat) => el("div", "lane", el("span", "quiet", String(seat)), el("div", "now")));
  story.frames.forEach(({ event, round }, index) => {
    const near = event && round === frame.round && Math.abs(event.ms - frame.ms) < WINDOW_MS;
    if (near && (viewer === null || index <= current)) lanes[event.seat].append(bar(event, index, frame.ms));
  });
  return el("div", "timeline", lanes);
}

function draw(frame, viewer) {
  const key = "Each bar runs from a look to the landing. 3→1 is a 3 on stack 1; ★ takes the stack; ✗ lost the race; ↓ is a discard; W is a wild.";
  return [
    el("div", "stacks", frame.stacks.map((found, index) => stack(frame, found, index))),
    el("div", "seats", story.seats.map((_, seat) => seatBox(frame, seat, viewer))),
    el("b", "", `Round ${frame.round}, ${(frame.ms / 1000).toFixed(2)} s`),
    timeline(frame, viewer),
    el("div", "quiet", key),
  ];
}

function pause(frame, next) {
  return next.round === frame.round ? next.ms - frame.ms : 2500;
}
