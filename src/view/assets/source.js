// The source, with expressions marked in it.

/** A long file is shown this many lines at a time, and as many again on each side. */
const PAGE_LINES = 100;

/** @typedef {{ span: Span, role: string }} Mark */

class Listing {
  /** @param {string} text */
  constructor(text) {
    this.bytes = new TextEncoder().encode(text.trimEnd());
    /** The offset of each line, and of one more. */
    this.starts = [0];
    this.bytes.forEach((byte, offset) => {
      if (byte === 10) this.starts.push(offset + 1);
    });
    this.starts.push(this.bytes.length + 1);
  }

  /** @param {number} offset */
  lineOf(offset) {
    let [low, high] = [0, this.starts.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.starts[middle] <= offset) low = middle;
      else high = middle;
    }
    return low;
  }

  /** @param {number} line @param {Mark[]} marks */
  line(line, marks) {
    const [start, end] = [this.starts[line], this.starts[line + 1] - 1];
    const inner = marks.flatMap(({ span }) => span.slice(1)).filter((at) => start < at && at < end);
    const cuts = [...new Set([start, ...inner, end])].sort((a, b) => a - b);
    const pieces = cuts.slice(1).map((to, n) => {
      const text = new TextDecoder().decode(this.bytes.subarray(cuts[n], to));
      const roles = marks.filter(({ span }) => span[1] <= cuts[n] && to <= span[2]);
      return roles.length
        ? html("mark", { class: roles.map((it) => it.role).join(" ") }, text)
        : text;
    });
    return html("span", { class: "line", "data-line": line + 1 }, ...pieces, "\n");
  }
}

class SourcePane {
  /** @param {string} selector @param {Run["files"]} files */
  constructor(selector, files) {
    this.heading = $(`${selector} h2 small`);
    this.text = $(`${selector} pre`);
    this.files = files;
    /** @type {Listing[]} */
    this.listings = [];
    /** The file and the first line that are in the pane. */
    this.page = [-1, 0];
    /** The lines that have marks. @type {number[]} */
    this.marked = [];
  }

  /** Scrolls to the first mark, if it is out of sight. @param {number} file @param {Mark[]} all */
  show(file, all) {
    const { name, text } = this.files[file];
    this.listings[file] ??= new Listing(text);
    const listing = this.listings[file];
    const marks = all.filter(({ span }) => span[0] === file);
    const focus = listing.lineOf(marks[0]?.span[1] ?? 0);
    const count = listing.starts.length - 1;
    const page = count > 3 * PAGE_LINES ? Math.floor(focus / PAGE_LINES) : 0;
    const first = Math.max(0, (page - 1) * PAGE_LINES);
    const lines = Array.from(
      { length: Math.min(count - first, 3 * PAGE_LINES) },
      (_, n) => first + n,
    );
    if (`${this.page}` !== `${[file, first]}`) {
      const part = lines.length < count ? `, lines ${first + 1}–${first + lines.length}` : "";
      this.heading.textContent = name + part;
      this.text.replaceChildren(...lines.map((line) => listing.line(line, [])));
      [this.page, this.marked] = [[file, first], []];
    }
    const marked = lines.filter((line) =>
      marks.some(
        ({ span }) => span[1] < listing.starts[line + 1] && listing.starts[line] < span[2],
      ),
    );
    for (const line of new Set([...this.marked, ...marked])) {
      this.text.children[line - first].replaceWith(listing.line(line, marks));
    }
    this.marked = marked;
    if (!marks.length) return;
    const top = /** @type {HTMLElement} */ (this.text.children[focus - first]).offsetTop;
    const { scrollTop, clientHeight } = this.text;
    if (top < scrollTop || top + 40 > scrollTop + clientHeight) {
      this.text.scrollTop = top - clientHeight / 3;
    }
  }
}

/** The program's own file above, and below it the library's, while a step is in there. */
class Sources {
  /** @param {Run["files"]} files */
  constructor(files) {
    this.files = files;
    this.program = new SourcePane("#program", files);
    this.library = new SourcePane("#library", files);
    $("#library").hidden = !files.some((file) => file.library);
  }

  /** @param {Span | null | undefined} span */
  isOwn(span) {
    return !!span && !this.files[span[0]].library;
  }

  /** @param {Mark[]} marks The most important comes first. */
  show(marks) {
    this.program.show(marks.find(({ span }) => this.isOwn(span))?.span[0] ?? 0, marks);
    const borrowed = marks.find(({ span }) => !this.isOwn(span));
    $("#library").classList.toggle("idle", !borrowed);
    if (borrowed) this.library.show(borrowed.span[0], marks);
  }
}
