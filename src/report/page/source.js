// Excerpts of source, with a little colour.

const sourceFiles = new Map(context.sources.map((source) => [source.file, source]));

const keywords = `alignas auto bool break case char class const constexpr continue default delete do double else enum
  extern false float for global if inline int kernel local long namespace new nullptr return short signed sizeof static
  struct switch template this true typedef typename uint unsigned using void volatile while`.split(/\s+/);
const tokens = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*.*?\*\/)/.source,
    /(?<literal>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\b\d[\w.]*)/.source,
    `(?<keyword>^\\s*#\\s*\\w+|\\b(?:__[a-z]+__|__kernel|__global|__local|${keywords.join('|')})\\b)`,
  ].join('|'),
  'g',
);

function coloured(line) {
  const parts = [];
  let done = 0;
  for (const token of line.matchAll(tokens)) {
    const sort = Object.keys(token.groups).find((name) => token.groups[name]);
    parts.push(line.slice(done, token.index), make(`span.${sort}`, token[0]));
    done = token.index + token[0].length;
  }
  return [...parts, line.slice(done)];
}

function excerptLines(source, centre) {
  const lines = [];
  for (let number = centre - context.linesAround; number <= centre + context.linesAround; ++number) {
    if (number in source.lines) lines.push({number, text: source.lines[number]});
  }
  const indent = Math.min(...lines.map(({text}) => text.search(/\S/)).filter((column) => column >= 0));
  return lines.map(({number, text}) => {
    const line = make(number === centre ? 'span.line.here' : 'span.line', coloured(text.slice(indent)));
    return withAttributes(line, {'data-number': number});
  });
}

function excerptOf(location) {
  if (!location.line) return make('p.aside', 'There is no source line here; add -g to the build of this code.');
  const source = sourceFiles.get(location.file);
  if (!source) return make('p.aside', 'The source was not at hand when this page was made.');
  const hash = source.hashes[location.line];
  if (!hash || (location.lineHash && location.lineHash !== hash))
    return make('p.aside', 'The source has changed since the run, so it is not shown.');
  const excerpt = make('div.excerpt', make('code', excerptLines(source, location.line)));
  return [excerpt, !location.lineHash && make('p.aside', 'This source may be newer than the program that ran.')];
}
