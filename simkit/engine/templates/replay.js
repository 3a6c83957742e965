function seatRow(frame, seat) {
  const name = `${frame.turn === seat ? "▶ " : ""}${seat} ${story.seats[seat]}`;
  return el("div", frame.mover === seat ? "seat mover" : "seat", el("span", "", name), score(frame, seat));
}

function draw(frame, viewer) {
  return [
    el("div", "seats", story.seats.map((_, seat) => seatRow(frame, seat))),
    el("pre", "position", (viewer === null ? frame.text : frame.views[viewer]) ?? frame.text),
  ];
}

function pause() {
  return 800;
}
