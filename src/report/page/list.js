// The list of findings. Only the rows in view exist, so its length costs nothing.

const rowHeight = 78;
const spareRows = 8;

class FindingList {
  #view = byId('list');
  #rows = byId('rows');
  #made = new Map();  // by index
  #entries = [];
  #index = -1;

  // `onChoose` gets each entry that becomes the chosen one, and `onOpen` follows a click or Enter.
  constructor(onChoose, onOpen) {
    this.onChoose = onChoose;
    this.onOpen = onOpen;
    this.#rows.style.setProperty('--row', `${rowHeight}px`);
    this.#view.addEventListener('scroll', () => this.#draw());
    this.#view.addEventListener('keydown', (event) => this.#takeKey(event));
    new ResizeObserver(() => this.#draw()).observe(this.#view);
  }

  // Chooses the entry with that number if it is among them, and otherwise the first.
  show(entries, number) {
    this.#entries = entries;
    this.#made.clear();
    this.#rows.replaceChildren();
    this.#rows.style.height = `${entries.length * rowHeight}px`;
    this.#view.hidden = entries.length === 0;
    this.#choose(entries.findIndex((entry) => entry.number === number));
  }

  step(rows) {
    this.#choose(this.#index + rows);
  }

  focus() {
    this.#view.focus();
    this.#reveal();
  }

  #choose(index) {
    this.#index = Math.min(Math.max(index, 0), this.#entries.length - 1);
    this.#reveal();
    this.onChoose(this.#entries[this.#index]);
  }

  #reveal() {
    const view = this.#view;
    const top = this.#index * rowHeight;
    view.scrollTop = Math.min(Math.max(view.scrollTop, top + rowHeight - view.clientHeight), top);
    view.setAttribute('aria-activedescendant', `row-${this.#index}`);
    this.#draw();
  }

  #takeKey(event) {
    const page = Math.max(Math.floor(this.#view.clientHeight / rowHeight) - 1, 1);
    const steps = {ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity};
    if (event.key === 'Enter') this.onOpen();
    else if (event.key in steps) this.step(steps[event.key]);
    else return;
    event.preventDefault();
  }

  #draw() {
    const {scrollTop, clientHeight} = this.#view;
    const first = Math.max(Math.floor(scrollTop / rowHeight) - spareRows, 0);
    const end = Math.min(Math.ceil((scrollTop + clientHeight) / rowHeight) + spareRows, this.#entries.length);
    const made = new Map();
    for (let index = first; index < end; ++index) {
      const row = this.#made.get(index) ?? this.#makeRow(index);
      made.set(index, withAttributes(row, {'aria-selected': index === this.#index}));
    }
    const isSame = made.size === this.#made.size && this.#made.has(first) && this.#made.has(end - 1);
    if (!isSame) this.#rows.replaceChildren(...made.values());
    this.#made = made;
  }

  #makeRow(index) {
    const {kind, severity, count, message, locations} = this.#entries[index].finding;
    const top = make(
      'div.top',
      withAttributes(make('span.kind', kind), {title: severity}),
      count > 1 && make('span.times', `\u00d7${numberText(count)}`),
      locations.length > 0 && make('code', make('bdi', placeText(locations[0], baseName))),
    );
    const row = make(`div.row.${severity}`, top, make('p', message.slice(0, 400)));
    row.style.top = `${index * rowHeight}px`;
    row.addEventListener('click', () => {
      this.#choose(index);
      this.onOpen();
      this.#view.focus();  // where it is still on show, so that the arrow keys go on from here
    });
    const position = {'aria-posinset': index + 1, 'aria-setsize': this.#entries.length};
    return withAttributes(row, {id: `row-${index}`, role: 'option', ...position});
  }
}
