const ICONS = ["own", "cats", "dogs"];

function card(name, more = "") {
  const animal = story.dogs.includes(name) ? "dog" : "cat";
  return el("span", `card ${name[0]} ${more}`, name, el("small", "", animal));
}

function weather(frame) {
  const places = frame.layout.map((icon, index) => {
    const here = index + 1 === frame.disc;
    const number = el("b", "", `${here ? "⚡" : ""}${index + 1}`);
    return el("div", here ? "place disc" : "place", number, el("small", "", ICONS[icon]));
  });
  return el("div", "weather", places);
}

function pile(title, names) {
  const cards = names.length ? names.map(name => card(name)) : "empty";
  return el("div", "", el("div", "quiet", title), el("div", "row", cards));
}

function seatRow(frame, seat, viewer) {
  const open = viewer === null || viewer === seat, struck = frame.struck === seat;
  const voids = frame.voids[seat].length ? `, has no ${frame.voids[seat].join(" ")}` : "";
  const name = `${frame.turn === seat ? "▶ " : ""}${seat} ${story.seats[seat]}`;
  const played = frame.trick.filter(move => move[0] === seat).map(move => card(move[1]));
  const order = frame.trick.findIndex(move => move[0] === seat);
  const mark = struck ? "⚡" : order < 0 ? "" : ["1st", "2nd", "3rd", "4th"][order];
  return el(
    "div",
    struck ? "seat struck" : "seat",
    el("div", "", el("div", "", name), el("span", "quiet total", "total "), score(frame, seat), el("span", "quiet", voids)),
    el("div", "row played", played, played.length ? el("span", struck ? "" : "quiet", mark) : []),
    el("div", "row hand", frame.hands[seat].map(n => (open && n ? card(n) : el("span", "card back")))),
    el("div", "row received", frame.up[seat].map(n => card(n)), frame.down[seat].map(n => card(n, "down"))),
  );
}

function draw(frame, viewer) {
  const titles = ["seat and total", "this trick", "hand", "received (dashed: face down)"];
  return [
    weather(frame),
    el("div", "piles", pile("cats", frame.piles[0]), pile("dogs", frame.piles[1])),
    el("div", "seat heading quiet", titles.map(title => el("div", "", title))),
    ...story.seats.map((_, seat) => seatRow(frame, seat, viewer)),
  ];
}

function reference() {
  return [el("p", "quiet", story.about)];
}

function pause(frame) {
  return frame.struck === undefined ? 700 : 1500;
}
