// Sorts, filters and lays out the table of jobs. Users' text is only ever added as text.
const FIRST_ROWS = 25, MORE_ROWS = 200, TEXT_COLUMNS = 4;
const jobs = JSON.parse(document.getElementById("data").textContent);
const [filter, count, more] = ["filter", "count", "more"].map(id => document.getElementById(id));
const body = document.querySelector("#jobs tbody");
const headers = [...document.querySelectorAll("#jobs th")];
const collator = new Intl.Collator(undefined, {numeric: true});
const opened = new Set();
let shown = FIRST_ROWS;

for (const job of jobs) {
  job.rules = [...new Set(job.findings.map(finding => finding.rule))].join(", ");
  job.words = [...job.cells.slice(0, TEXT_COLUMNS).map(cell => cell[1]), job.rules, job.about].join(" ").toLowerCase();
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function times(job) {
  const longest = Math.max(...job.seconds) || 1;
  const bars = job.seconds.map(seconds => {
    const bar = element("div", "used");
    bar.style.height = `${100 * seconds / longest}%`;
    bar.title = `${seconds} s`;
    return bar;
  });
  return element("figure", "", element("div", "columns small", ...bars), element("figcaption", "", job.times));
}

function card(finding) {
  const made = element("div", "card finding",
    element("p", "", finding.evidence, " ", element("span", "faint", `(${finding.rule}, ${finding.often})`)),
    element("p", "", `→ ${finding.advice}`));
  if (finding.paste) {
    made.append(element("pre", "", element("code", "", element("ins", "", finding.paste))));
  }
  return made;
}

function details(job) {
  const cell = element("td", "", element("p", "faint", job.about));
  cell.colSpan = headers.length;
  if (job.seconds.length > 1) {
    cell.append(times(job));
  }
  cell.append(...job.findings.map(card));
  return element("tr", "details", cell);
}

function rows(job) {
  const name = element("button", "", job.cells[0][1]);
  const cells = job.cells.slice(1).map(([value, text]) => element("td", typeof value === "number" ? "number" : "word", text));
  const row = element("tr", "", element("td", "", name), ...cells, element("td", "faint word", job.rules));
  name.ariaExpanded = opened.has(job);
  name.onclick = () => {
    if (opened.delete(job)) {
      row.nextElementSibling.remove();
    } else {
      opened.add(job);
      row.after(details(job));
    }
    name.ariaExpanded = opened.has(job);
  };
  return opened.has(job) ? [row, details(job)] : [row];
}

function show(rowCount) {
  shown = rowCount;
  const wanted = filter.value.toLowerCase().split(/\s+/);
  const found = jobs.filter(job => wanted.every(word => job.words.includes(word)));
  body.replaceChildren(...found.slice(0, shown).flatMap(rows));
  count.textContent = `${Math.min(shown, found.length).toLocaleString("en")} of ${found.length.toLocaleString("en")}`;
  more.hidden = found.length <= shown;
}

function sortBy(header, column) {
  const isText = column < TEXT_COLUMNS;
  const ascends = header.ariaSort ? header.ariaSort === "descending" : isText;
  const compare = isText ? collator.compare : (first, second) => first - second;
  jobs.sort((first, second) => (ascends ? 1 : -1) * compare(first.cells[column][0], second.cells[column][0]));
  headers.forEach(other => other.removeAttribute("aria-sort"));
  header.ariaSort = ascends ? "ascending" : "descending";
  show(FIRST_ROWS);
}

headers.forEach((header, column) => header.querySelector("button")?.addEventListener("click", () => sortBy(header, column)));
filter.oninput = () => show(FIRST_ROWS);
more.onclick = () => show(shown + MORE_ROWS);
opened.add(jobs[0]);
show(FIRST_ROWS);
