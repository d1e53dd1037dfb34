// The page of facts: a table that can be searched and sorted, and the graph around one thing.

const ROWS_AT_ONCE = 200;
const PLAIN_LETTERS = { ı: "i", ß: "ss", ł: "l", ø: "o", đ: "d", ς: "σ" }; // those that Unicode does not take apart
const byId = (id) => document.getElementById(id);
const tables = JSON.parse(byId("data").textContent);
const relations = tables.find((table) => table.kind === "relations");
const records = tables.find((table) => table.kind === "records"); // its columns have the user's names, so none is special
const searched = new Map(tables.flatMap((table) => table.rows.map((row) => [row, table === records ? recordText(row) : searchText(row)])));
const view = { table: tables[0], order: null, descending: false, thing: null, limit: ROWS_AT_ONCE };

// Without case, accents, or the vowel marks that Arabic and Hebrew are seldom typed with.
function folded(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}])\p{M}+/gu, "");
  return bare.replace(/[ıßłøđς]/g, (letter) => PLAIN_LETTERS[letter]).normalize("NFC");
}

function searchText({ evidence, things, ...cells }) {
  const quoted = evidence.flatMap((place) => [place.document, place.sentence]);
  return folded([...Object.values(cells).filter((cell) => typeof cell === "string"), ...quoted].join(" "));
}

function recordText({ score, anchor_start, anchor_end, ...cells }) {
  return folded(Object.values(cells).map(plain).join(" "));
}

function plain(value) {
  if (typeof value === "boolean") return value ? "yes" : "";
  return value !== null && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const thingAt = (row, end) => ({ name: row[end], key: row.things[end === "tail" ? 1 : 0] });
const button = (row, end) => element("button", { className: "thing", dir: "auto", onclick: () => choose(thingAt(row, end)) }, row[end]);
const small = (...parts) => element("small", {}, parts.filter((part) => part || part === 0).join(" · "));

function show(table, thing = null) {
  if (table !== view.table) view.order = null;
  Object.assign(view, { table, thing, limit: ROWS_AT_ONCE });
  byId("kinds").querySelectorAll("input")[tables.indexOf(table)].checked = true;
  draw();
}

function choose(thing) {
  byId("search").value = "";
  show(relations, thing);
  scrollTo(0, 0);
}

function quote(place) {
  const ends = "start" in place ? [""] : ["head_", "tail_"];
  const offsets = ends.map((end) => `${place[`${end}start`]}–${place[`${end}end`]}`).join(", ");
  const marks = ["negated", "uncertain"].filter((mark) => place[mark]);
  const guess = place.candidate_id && `guess: ${place.candidate_name ?? ""} (${place.candidate_id})`;
  const source = small(place.document, place.page && `page ${place.page}`, offsets, ...marks, guess);
  return element("blockquote", {}, source, element("div", { dir: "auto" }, place.sentence));
}

function cell(row, column) {
  if (view.table === records && column !== "score") return [element("bdi", {}, plain(row[column]))];
  switch (column) {
    case "head":
    case "tail": {
      const name = button(row, column);
      name.dataset.label = row[`${column}_label`] ?? "";
      return [name, small(row[`${column}_id`], row[`${column}_source`])];
    }
    case "name":
      return [relations ? button(row, column) : element("bdi", {}, row.name)];
    case "id":
      return [row.id ?? "", small(row.link_source)];
    case "score":
      return [row.score?.toFixed(2) ?? ""];
    case "evidence":
      return [element("details", {}, element("summary", {}, `${row.evidence.length} quoted`), ...row.evidence.map(quote))];
    default:
      return [row[column] ?? ""];
  }
}

function heading(column) {
  const onclick = () => {
    const isCount = view.table.rows.some((row) => typeof row[column] === "number");
    Object.assign(view, { order: column, descending: view.order === column ? !view.descending : isCount });
    draw();
  };
  const arrow = view.order === column ? (view.descending ? " ↓" : " ↑") : "";
  return element("th", {}, column === "evidence" ? column : element("button", { onclick }, column + arrow));
}

function compare(a, b) {
  const [first, second] = (view.descending ? [b, a] : [a, b]).map((row) => row[view.order] ?? "");
  return typeof first === "number" || typeof second === "number" ? first - second : plain(first).localeCompare(plain(second));
}

// What points at the thing stands to its left, and what it points at to its right.
function drawGraph(related) {
  for (const [other, end] of [["head", "tail"], ["tail", "head"]]) {
    const side = related.filter((row) => thingAt(row, end).key === view.thing.key);
    byId(`${other}s`).replaceChildren(...side.map((row) => {
      const doubt = row.mentions ? (row.uncertain >= row.mentions ? ", uncertain" : "") : ", negated";
      const edge = element("small", { className: doubt ? "edge doubted" : "edge" }, `${row.relation} (${row.documents}${doubt})`);
      return element("li", {}, ...(other === "head" ? [button(row, other), edge] : [edge, button(row, other)]));
    }));
  }
  byId("centre").textContent = view.thing.name;
}

function draw() {
  const { columns, rows } = view.table;
  const hidden = view.table === records ? /^anchor_(start|end)$/ : /^(head_|tail_|link_)/; // the last stand under a name or id
  const shownColumns = columns.filter((column) => !hidden.test(column));
  const words = folded(byId("search").value).split(/\s+/);
  const found = rows.filter((row) => words.every((word) => searched.get(row).includes(word)) && (!view.thing || row.things.includes(view.thing.key)));
  if (view.order) found.sort(compare);
  if (view.thing) drawGraph(found.slice(0, view.limit));
  byId("around").hidden = !view.thing;
  byId("more").hidden = found.length <= view.limit;
  byId("count").textContent = `${found.length} of ${rows.length} rows.${relations && view.table !== records ? " Choose a name to see the graph around it." : ""}`;
  byId("facts").className = view.table.kind;
  byId("facts").tHead.replaceChildren(element("tr", {}, ...shownColumns.map(heading)));
  const line = (row) => element("tr", {}, ...shownColumns.map((column) => {
    const made = element("td", {}, element("div", {}, ...cell(row, column)));
    made.dataset.column = column;
    return made;
  }));
  byId("facts").tBodies[0].replaceChildren(...found.slice(0, view.limit).map(line));
}

byId("kinds").onchange = (event) => show(tables[event.target.value]);
byId("search").oninput = byId("close").onclick = () => show(view.table);
byId("more").onclick = () => {
  view.limit += ROWS_AT_ONCE;
  draw();
};
show(tables[0]);
