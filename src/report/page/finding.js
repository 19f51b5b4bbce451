// One finding in full.

function frameOf(frame, shape) {
  const within = frame.line ? frame.function : frame.function && shortPath(frame.module ?? '');
  return make(shape, placeText(frame), within && make('span.function', ` in ${within}`));
}

function stackOf(location) {
  if (location.stack.length < 2) return null;
  const isOwn = (frame) => ['file', 'line', 'function', 'offset'].every((name) => frame[name] === location[name]);
  const frames = location.stack.map((frame) =>
    make(isOwn(frame) ? 'li.own' : 'li', frameOf(frame, 'code'), frame.inlined && [' ', make('em', 'inlined')]),
  );
  return make('details.stack', make('summary', `Stack of ${counted(frames.length, 'frame')}`), make('ol', frames));
}

function locationOf(location, index) {
  const isBlamed = index === 0 || location.role === 'conflict';
  return make(
    isBlamed ? 'section.location.card.blamed' : 'section.location.card',
    make('h3', make('span.role', location.role || 'place'), location.label && make('span.label', location.label)),
    frameOf(location, 'code.place'),
    excerptOf(location),
    stackOf(location),
  );
}

function factsOf(finding) {
  const {ranks, ranksInJob, hosts, kernel, workItem, bundle, locations} = finding;
  const rows = [
    [ranks?.length === 1 ? 'rank' : 'ranks', ranks && rangesText(ranks) + (ranksInJob ? ` of ${ranksInJob}` : '')],
    [hosts?.length === 1 ? 'host' : 'hosts', hosts?.join(', ')],
    ['kernel', kernel && !locations.some(({label}) => label?.includes(kernel)) && make('code', kernel)],
    ['work-item', workItem && `thread (${workItem.thread.join(', ')}) of block (${workItem.block.join(', ')})`],
    ...(finding.facts ?? []).map(({name, text}) => [name, text]),
    ['bundle', bundle && make('code', bundle)],
  ].filter(([, value]) => value);
  return rows.length > 0 && make('dl.facts.card', rows.flatMap(([name, value]) => [make('dt', name), make('dd', value)]));
}

const meanings = new Map(Object.entries(context.meanings));

function partsOf(finding) {
  const about = make(
    'p.about',
    make('span.badge', finding.severity),
    make('span.kind', finding.kind),
    make('span', [meanings.get(finding.kind), finding.count > 1 && `${numberText(finding.count)} times`].filter(Boolean).join(' \u00b7 ')),
  );
  return [
    make('div', about, make('h2', finding.message)),
    diagramOf(finding),
    finding.hint && make('p.hint', make('strong', 'Hint'), ' ', finding.hint),
    factsOf(finding),
    ...finding.locations.map(locationOf),
  ].filter(Boolean);
}

function showFinding(finding) {
  byId('finding').className = finding?.severity ?? '';
  byId('finding').replaceChildren(...(finding ? partsOf(finding) : []));
  byId('pane').scrollTop = 0;
}
