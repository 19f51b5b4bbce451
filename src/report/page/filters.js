// The controls that pick findings, and their form in the page's address.

const severityNames = {error: ['error'], warning: ['warning'], advice: ['piece of advice', 'pieces of advice']};
const severities = Object.keys(severityNames);

// How many findings have each of the values that `valuesOf` gives.
function tally(valuesOf) {
  const counts = new Map();
  for (const value of report.findings.flatMap(valuesOf)) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

const countBySeverity = tally(({severity}) => severity);
const severitiesFound = severities.filter((severity) => countBySeverity.has(severity));

function searchTextOf({kind, message, kernel, hint, hosts = [], facts = [], locations}) {
  const frames = locations.flatMap((location) => [location, ...location.stack]);
  const ofFrames = frames.flatMap((frame) => [`${frame.file}:${frame.line}`, frame.function, frame.module, frame.label]);
  const parts = [kind, message, kernel, hint, ...hosts, ...facts.map(({text}) => text), ...new Set(ofFrames)];
  return parts.join('\n').toLowerCase();
}

class Filters {
  #fields = {text: byId('text'), kind: byId('kind'), rank: byId('rank')};
  #toggles = new Map();  // by severity

  constructor(onChange) {
    for (const severity of severitiesFound) {
      const name = severity === 'advice' ? 'Advice' : severity === 'error' ? 'Errors' : 'Warnings';
      const toggle = make(`button.${severity}`, `${name} ${numberText(countBySeverity.get(severity))}`);
      toggle.addEventListener('click', () => {
        toggle.setAttribute('aria-pressed', this.#hidden().includes(severity));
        onChange();
      });
      this.#toggles.set(severity, withAttributes(toggle, {type: 'button'}));
    }
    byId('severities').append(...this.#toggles.values());

    const addChoices = (select, counts, nameOf) => {
      for (const [value, count] of counts) select.add(new Option(visible(`${nameOf(value)} (${numberText(count)})`), value));
    };
    const ranks = [...tally(({ranks = []}) => ranks)].sort(([a], [b]) => a - b);
    addChoices(this.#fields.kind, [...tally(({kind}) => kind)].sort(), (kind) => kind);
    addChoices(this.#fields.rank, ranks, (rank) => `Rank ${rank}`);
    this.#fields.rank.hidden = ranks.length === 0;

    byId('filters').addEventListener('input', onChange);
    byId('filters').addEventListener('submit', (event) => event.preventDefault());
  }

  #hidden() {
    return severitiesFound.filter((severity) => this.#toggles.get(severity).getAttribute('aria-pressed') === 'false');
  }

  // Only those that are in use.
  get parameters() {
    const values = Object.entries(this.#fields).map(([name, field]) => [name, field.value]);
    return new URLSearchParams([...values, ['hide', this.#hidden().join()]].filter(([, value]) => value));
  }

  set parameters(parameters) {
    for (const [name, field] of Object.entries(this.#fields)) {
      field.value = parameters.get(name) ?? '';
      if (field.selectedIndex < 0) field.selectedIndex = 0;
    }
    const hidden = parameters.get('hide')?.split(',') ?? [];
    for (const [severity, toggle] of this.#toggles) toggle.setAttribute('aria-pressed', !hidden.includes(severity));
  }

  // The entries that pass them all. Each word of the text must be somewhere in a finding.
  pick(entries) {
    const {text, kind, rank} = this.#fields;
    const tests = this.#hidden().map((severity) => ({finding}) => finding.severity !== severity);
    const [wantedKind, wantedRank] = [kind.value, rank.value];
    if (wantedKind) tests.push(({finding}) => finding.kind === wantedKind);
    if (wantedRank) tests.push(({finding}) => finding.ranks?.includes(Number(wantedRank)));
    for (const word of text.value.toLowerCase().match(/\S+/g) ?? [])
      tests.push((entry) => (entry.searchText ??= searchTextOf(entry.finding)).includes(word));
    return entries.filter((entry) => tests.every((test) => test(entry)));
  }
}
