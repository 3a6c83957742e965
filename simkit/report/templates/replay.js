const byId = id => document.getElementById(id);
const END = story.frames.length; // the place after the last frame, which shows the result
let current = 0, timer = null;

// Children are nodes or text, never markup.
function el(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.flat());
  return node;
}

function score(frame, seat) {
  return el("b", "score", String(frame.scores[seat]));
}

const viewer = () => (byId("viewer").value === "" ? null : Number(byId("viewer").value));
const named = seat => `${story.seats[seat]} (seat ${seat})`;
const captionOf = frame => frame.captions?.[viewer()] ?? frame.caption;
const aftermathOf = index => globalThis.aftermath?.(index, viewer()) ?? "";
const isShown = frame => frame?.remark && [null, frame.mover].includes(viewer());
const TITLES = { mistake: "Mistake", slip: "Slip", unclear: "Too close to judge" };
const remarked = (...verdicts) => story.frames.flatMap((frame, index) => (isShown(frame) && verdicts.includes(frame.remark.verdict) ? [index] : []));
const mistakes = () => (remarked("mistake").length ? remarked("mistake") : remarked("slip", "unclear"));

function result() {
  const isWinner = seat => story.winners.includes(seat);
  const row = (title, cell) =>
    el("tr", "", el("th", "", title), story.seats.map((_, seat) => el(title ? "td" : "th", isWinner(seat) ? "winner" : "", cell(seat))));
  const totals = story.seats.map((_, seat) => story.headStarts?.[seat] ?? 0);
  const rows = [row("", seat => `${isWinner(seat) ? "★ " : ""}${seat} ${story.seats[seat]}`)];
  if (story.headStarts) rows.push(row("head start", seat => String(totals[seat])));
  story.rounds.forEach((scores, round) => rows.push(row(`round ${round}`, seat => String((totals[seat] += scores[seat])))));
  rows.push(row(story.unfinished ? "so far" : "final", seat => score({ scores: story.totals }, seat)));
  return [
    el("p", "ending", story.ending),
    el("div", "quiet", "The totals after each round"),
    el("div", "totals", el("table", "", rows)),
  ];
}

function notes(frame) {
  const [advice, ...moves] = current >= END - 1 ? story.advice : [];
  if (isShown(frame)) {
    const { verdict, words } = frame.remark, alike = remarked(verdict);
    const title = story.spotlight === null ? `${TITLES[verdict]} ${alike.indexOf(current) + 1} of ${alike.length}` : "A costly move";
    return [el("p", verdict === "mistake" ? "mistake" : "advice", `${title}: ${words}.`)];
  }
  const details = el("details", "", el("summary", "", "Each move"), el("ul", "", moves.map(move => el("li", "", move))));
  return advice ? [el("div", "advice", advice, details)] : [];
}

function show(index) {
  current = Math.max(0, Math.min(END, index));
  const frame = story.frames[current];
  byId("slider").value = current;
  byId("caption").textContent = frame ? captionOf(frame) : story.verdict;
  byId("detail").textContent = frame ? aftermathOf(current) : "";
  byId("about").hidden = !frame;
  byId("notes").replaceChildren(...notes(frame));
  byId("stage").replaceChildren(...(frame ? draw(frame, viewer()) : result()));
}

// Browsers limit how often the address may change, and a sandboxed frame may not change it at all.
function keepPlace() {
  try {
    history.replaceState(null, "", `#frame=${current}&seat=${byId("viewer").value}`);
  } catch {}
}

function link(index, words) {
  const button = el("button", "", words);
  button.onclick = () => { go(index); scrollTo(0, 0); };
  return el("li", "", button);
}

function listMoves() {
  const frames = byId("log").open ? story.frames : [];
  byId("log").lastChild.replaceChildren(...frames.map((frame, index) => link(index, `${captionOf(frame)} ${aftermathOf(index)}`)));
}

function listMistakes() {
  const list = byId("mistakes"), whose = viewer() === null ? "" : ` by ${named(viewer())}`;
  list.hidden = byId("mistake").hidden = !story.isReviewed;
  byId("mistake").disabled = !mistakes().length;
  const [sure, slips, unclear] = Object.keys(TITLES).map(verdict => remarked(verdict).length);
  const counts = [
    sure ? `${sure} mistake${sure === 1 ? "" : "s"}${whose}` : `No ${slips || unclear ? "big " : ""}mistake${whose} is shown`,
    slips && `${slips} smaller slip${slips === 1 ? "" : "s"}`,
    unclear && `${unclear} too close to judge`,
  ];
  list.firstChild.textContent = story.spotlight === null ? counts.filter(Boolean).join(", ") : "Only this move of the game was reviewed";
  list.lastChild.replaceChildren(
    ...Object.keys(TITLES).flatMap(verdict => remarked(verdict)).map(index => {
      const { caption, remark } = story.frames[index];
      return link(index, `${caption} ${TITLES[remark.verdict]}: ${remark.words}.`);
    }),
  );
}

function stop() {
  clearTimeout(timer);
  timer = null;
  byId("auto").textContent = "Play";
}

function run() {
  if (current >= END) return stop();
  byId("auto").textContent = "Pause";
  const wait = current + 1 < END ? pause(story.frames[current], story.frames[current + 1]) : 2000;
  timer = setTimeout(() => { show(current + 1); keepPlace(); run(); }, wait / byId("speed").value);
}

function go(index) {
  stop();
  show(index);
  keepPlace();
}

function goToRound(round) {
  const index = story.frames.findIndex(frame => frame.round >= round);
  go(index < 0 ? END : index);
}

function toggle() {
  if (timer) return stop();
  if (current >= END) go(0);
  run();
}

const actions = {
  Home: () => go(0),
  ArrowLeft: () => go(current - 1),
  ArrowRight: () => go(current + 1),
  End: () => go(END),
  " ": toggle,
  PageUp: () => goToRound(story.frames[current - 1]?.round ?? 0),
  PageDown: () => goToRound((story.frames[current]?.round ?? Infinity) + 1),
};
const buttons = { first: "Home", back: "ArrowLeft", next: "ArrowRight", last: "End", auto: " " };
for (const [id, key] of Object.entries(buttons)) byId(id).onclick = actions[key];
// A control keeps the space bar only if it was reached by the keyboard.
let clicked = null;
document.onpointerdown = event => (clicked = event.target.closest("button, select, summary, input"));
document.onkeydown = event => {
  if (event.key === "Tab") clicked = null;
  const own = event.target === clicked ? [] : event.target.matches("select") ? [" ", "Home", "End"] : event.target.matches("button, summary") ? [" "] : [];
  if (actions[event.key] && !(own.includes(event.key) || event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    if (event.target === clicked) clicked.blur();
    actions[event.key]();
  }
};
byId("mistake").onclick = () => go(mistakes().find(index => index > current) ?? mistakes()[0]);
story.seats.forEach((label, seat) => byId("viewer").add(new Option(`seat ${seat}: ${label}`, seat)));
byId("viewer").onchange = () => { listMistakes(); listMoves(); show(current); keepPlace(); };
byId("log").ontoggle = listMoves;
byId("slider").max = END;
byId("slider").oninput = event => go(Number(event.target.value));
onresize = () => show(current);

function openPlace() {
  const place = new URLSearchParams(location.hash.slice(1));
  byId("viewer").value = place.get("seat") ?? story.spotlight ?? "";
  if (byId("viewer").selectedIndex < 0) byId("viewer").value = "";
  listMistakes();
  const start = story.advice.length ? END - 1 : story.spotlight === null ? 0 : mistakes()[0];
  show(parseInt(place.get("frame") ?? start) || 0);
}
byId("about").append(...(globalThis.reference?.() ?? []));
onhashchange = openPlace;
openPlace();
