// The picture of a race. Its two sides are read from the labels of the locations, which every report has.
// The kind says which form they take, and a label of another form is shown whole.

const kindsOfWaves = ['lds-race', 'global-race', 'barrier-divergence'];

// Where " on QUEUE" begins. A kernel's name may hold those words too, and so may a queue's.
function findQueue(label, kernel) {
  const name = `kernel ${kernel}`;
  return label.indexOf(' on ', kernel && label.startsWith(`${name} on `) ? name.length : 0);
}

// "store by work-item (1, 0, 0) of group (0, 0, 0)", "barrier reached by wave 2 of group (0, 0, 0)"
function waveSide(label, unnamedLane) {
  const [, what = label, lane = unnamedLane, detail] = label.match(/^(.+) by (.+) of (group \(.*\))$/) ?? [];
  return {what, lane, detail};
}

// "kernel fill(int*) on stream 1 (non-blocking) writes", "memcpy reads", "hipFree"
function commandSide(label, kernel) {
  const [, rest, verb] = label.match(/^(.*?)(?: (reads|writes))?$/s);
  const at = findQueue(rest, kernel);
  if (at < 0) return {what: rest, verb, lane: 'the host'};
  const [, lane, detail] = rest.slice(at + 4).match(/^(.*?)(?: \(([^()]*)\))?$/s);
  return {what: rest.slice(0, at), verb, lane, detail};
}

function launchText(launch, access) {
  return launch.line && launch.file === access.file ? `line ${launch.line}` : placeText(launch, baseName);
}

function sideOf(finding, role, unnamedLane) {
  const withRole = (wanted) => finding.locations.find((location) => location.role === wanted);
  const location = withRole(role);
  const launch = withRole(role === 'access' ? 'launch' : 'conflict-launch');
  const label = location?.label;
  let side = {lane: unnamedLane};
  if (label) side = kindsOfWaves.includes(finding.kind) ? waveSide(label, unnamedLane) : commandSide(label, finding.kernel);
  side.what ||= location?.function || 'an access';
  side.place = location ? placeText(location, baseName) : 'its line is not known';
  if (launch && side.what.startsWith('kernel ')) side.place += `, launched at ${launchText(launch, location)}`;
  return side;
}

// Nothing for a finding that is not about two things and their order.
function raceOf(finding) {
  const {kind, message, locations} = finding;
  const isUnorderedFree = /\bfrees it, /.test(message) && locations.some(({role}) => role === 'freed');
  if (!kind.endsWith('-race') && !['implicit-sync', 'barrier-divergence'].includes(kind) && !isUnorderedFree) return null;

  const noun = kindsOfWaves.includes(kind) ? 'wave' : 'queue';
  const unnamedLane = (which) => (kind === 'host-race' ? 'the host' : `${which} ${noun}`);
  const first = sideOf(finding, 'access', unnamedLane('one'));
  const second = sideOf(finding, isUnorderedFree ? 'freed' : 'conflict', unnamedLane('another'));
  second.verb ??= isUnorderedFree ? 'frees' : message.match(/, which (reads|writes) them$/)?.[1];
  const bytes = message.match(/\bbytes? \d+(?:-\d+)? of .*?(?=,| without | \(and |$)/)?.[0];
  const race = {first, second, edge: 'Missing edge: nothing orders these two', bytes: bytes && `Both touch ${bytes}`};

  // Such a write does come first, but is not made visible.
  const fence = message.match(/, with (no \w+ fence of \w+ scope) between them$/)?.[1];
  if (fence) return {...race, first: {...second, verb: 'writes'}, second: {...first, verb: 'reads'}, edge: `Missing edge: ${fence}`};
  if (kind === 'barrier-divergence') return {...race, edge: 'Each waits at a different barrier'};
  if (kind !== 'implicit-sync') return race;
  const call = locations.find(({role}) => role === 'call')?.label ?? 'another call';
  return {...race, edge: `Ordered only by the wait inside ${call}`, isAccidental: true};
}

function drawn(tag, attributes, ...children) {
  const element = withAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes);
  element.append(...children);
  return element;
}

// It has two heads, since a report does not say which order was meant.
function edgeOf(race) {
  const arrow = drawn(
    'svg',
    {viewBox: '0 0 24 72', 'aria-hidden': true},
    drawn('path', {d: 'M12 3V69', class: race.isAccidental ? 'present' : 'absent'}),
    drawn('path', {d: 'M7 9l5-6 5 6M7 63l5 6 5-6'}),
    drawn('circle', {cx: 12, cy: 36, r: 10}),
    drawn('path', {d: race.isAccidental ? 'M12 31v6M12 41v.1' : 'M8.5 32.5l7 7m0-7l-7 7', class: 'sign'}),
  );
  return make('div.edge', arrow, make('p', make('strong', race.edge), race.bytes && make('small', race.bytes)));
}

function railOf({what, verb, place}) {
  const step = make('div.step', make('p.what', make('strong', what), verb && make('span.verb', verb)), make('code', place));
  return make('div.rail', withAttributes(step, {title: visible(what)}));
}

function diagramOf(finding) {
  const race = raceOf(finding);
  if (!race) return null;
  const {first, second} = race;
  const isOneQueue = first.lane === second.lane && first.detail === second.detail;
  const laneOf = ({lane, detail}) => make(isOneQueue ? 'p.lane.shared' : 'p.lane', lane, detail && make('small', detail));
  const parts = [laneOf(first), railOf(first), edgeOf(race), !isOneQueue && laneOf(second), railOf(second)];
  return withAttributes(make('figure.diagram.card', parts), {'aria-label': 'The two sides, and the edge between them'});
}
