// Making elements and phrases. The report's text only ever becomes text nodes.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId('report').textContent);
const context = JSON.parse(byId('context').textContent);

// Control characters, and those that reorder the text round them, are spelt out.
function visible(text) {
  return String(text).replace(/[\0-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, '0')}`;
  });
}

// `shape` is a tag with classes, as in 'p.hint'. Children that are not there are left out.
function make(shape, ...children) {
  const [tag, ...classes] = shape.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat()) {
    if (child) element.append(child instanceof Node ? child : visible(child));
  }
  return element;
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const numberText = (number) => number.toLocaleString('en-US');
const counted = (count, one, many = `${one}s`) => `${numberText(count)} ${count === 1 ? one : many}`;
const listed = (items) => new Intl.ListFormat('en-GB').format(items);
const baseName = (path) => path.slice(path.lastIndexOf('/') + 1);

function shortPath(path) {
  const isWithin = context.folder.length > 1 && path.startsWith(`${context.folder}/`);
  return isWithin ? path.slice(context.folder.length + 1) : path;
}

function placeText(frame, shorten = shortPath) {
  if (frame.line) return `${shorten(frame.file)}:${frame.line}`;
  return `${frame.function || shorten(frame.module ?? frame.file)}+0x${frame.offset.toString(16)}`;
}

// "0-3, 7" for ascending numbers.
function rangesText(numbers) {
  const ranges = [];
  for (const number of numbers) {
    if (ranges.at(-1)?.last === number - 1) ranges.at(-1).last = number;
    else ranges.push({first: number, last: number});
  }
  return ranges.map(({first, last}) => (first === last ? first : `${first}-${last}`)).join(', ');
}
