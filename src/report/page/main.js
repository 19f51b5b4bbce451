// Puts the page together.

function startTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const use = (isDark) => {
    document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
    byId('theme').setAttribute('aria-pressed', isDark);
  };
  use(system.matches);
  system.addEventListener('change', () => use(system.matches));
  byId('theme').addEventListener('click', () => use(document.documentElement.dataset.theme !== 'dark'));
}

function showSummary() {
  const {kernels, copies, suppressed, inBaseline} = report.totals;
  const found = severitiesFound.map((severity) => counted(countBySeverity.get(severity), ...severityNames[severity]));
  const verdict = listed(found) || 'No findings';
  const ranks = tally(({ranks = []}) => ranks).size;
  document.title = `${verdict} \u00b7 wavetank`;
  byId('verdict').textContent = verdict;
  byId('totals').textContent = [
    `in ${counted(kernels, 'kernel')} and ${counted(copies, 'copy', 'copies')}`,
    ranks > 0 && `found on ${counted(ranks, 'rank')}`,
    suppressed > 0 && `${numberText(suppressed)} suppressed`,
    inBaseline > 0 && `${numberText(inBaseline)} in the baseline`,
  ].filter(Boolean).join(' \u00b7 ');

  const notes = byId('notes');
  notes.hidden = report.notes.length === 0;
  notes.open = report.findings.length === 0;
  notes.firstChild.textContent = `Coverage was reduced: ${counted(report.notes.length, 'note')}`;
  for (const note of report.notes) notes.lastChild.append(make('li', note));
}

function showClean() {
  const {kernels, copies, suppressed, inBaseline} = report.totals;
  const isIdle = kernels + copies === 0;
  const ignored = suppressed + inBaseline;
  const apart = ignored > 0 ? `, apart from ${counted(ignored, 'finding')} that it was told to ignore` : '';
  byId('clean').hidden = false;
  byId('clean').classList.toggle('idle', isIdle);
  byId('clean-text').textContent = isIdle
    ? 'But no kernel or copy ran. If some should have, see whether the program started, and run "wavetank doctor".'
    : `wavetank found nothing wrong in this run${apart}. Code and inputs that the run did not reach are unchecked.`;
}

function takeShortcut(event, list, closeFinding) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isInSearch = event.target === byId('text');
  if (isInSearch && ['ArrowDown', 'Enter'].includes(event.key)) list.focus();
  else if (event.target.matches('input, select')) return;
  else if (event.key === 'j' || event.key === 'k') list.step(event.key === 'j' ? 1 : -1);
  else if (event.key === 'Escape') closeFinding();
  else if (event.key === '/') {
    closeFinding();
    byId('text').select();
  } else return;
  event.preventDefault();
}

// The address holds the filters and the chosen finding, so that a link leads to both.
function rememberInAddress(parameters, entry) {
  if (entry) parameters.set('finding', entry.number);
  try {
    history.replaceState(null, '', `#${parameters}`);
  } catch {
    // A sandboxed frame has no address to change, and some browsers limit how often.
  }
}

function showFindings() {
  const entries = report.findings.map((finding, index) => ({finding, number: index + 1}));
  entries.sort((a, b) => severities.indexOf(a.finding.severity) - severities.indexOf(b.finding.severity));
  let chosen;
  // On a narrow screen, the finding takes the place of the list.
  const setReading = (isReading) => {
    byId('main').classList.toggle('reading', isReading);
    (isReading ? byId('pane') : list).focus();
  };
  const choose = (entry) => {
    if (entry !== chosen) showFinding(entry?.finding);
    chosen = entry;
    rememberInAddress(filters.parameters, entry);
  };
  const refresh = (number = chosen?.number) => {
    const picked = filters.pick(entries);
    const isFiltered = `${filters.parameters}` !== '';
    byId('shown').value = `${isFiltered ? `${numberText(picked.length)} of ` : ''}${counted(entries.length, 'finding')}`;
    byId('clear').hidden = !isFiltered;
    byId('no-match').hidden = picked.length > 0;
    list.show(picked, number);
  };
  const follow = (parameters) => {
    filters.parameters = parameters;
    refresh(Number(parameters.get('finding')) || undefined);
  };
  const filters = new Filters(() => refresh());
  const list = new FindingList(choose, () => setReading(true));

  byId('back').addEventListener('click', () => setReading(false));
  byId('clear').addEventListener('click', () => {
    follow(new URLSearchParams());
    list.focus();
  });
  addEventListener('keydown', (event) => takeShortcut(event, list, () => setReading(false)));
  addEventListener('hashchange', () => follow(new URLSearchParams(location.hash.slice(1))));
  byId('main').hidden = false;
  follow(new URLSearchParams(location.hash.slice(1)));
  list.focus();
}

startTheme();
showSummary();
if (report.findings.length > 0) showFindings();
else showClean();
