// Building the page. Strings only ever become text nodes.

/** @param {string} id */
export const byId = (id) => document.getElementById(id);

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string | false | undefined)} children
 */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

const QUOTED = /"(?:[^"\\]|\\.)*"|'[^']*'/.source;
const TOKEN = new RegExp(
  [
    /(?<comment>(?<=^|\s)#.*)/.source,
    `(?<key>(?:${QUOTED})(?=\\s*:)|(?<=^|[\\s{,])[\\w@.]+(?=:(?:\\s|$)))`,
    `(?<string>(?<![\\w\\\\])(?:${QUOTED}))`,
    /(?<literal>(?<=[\s[,:])(?:-?\d[\d.eE+]*|true|false|null)(?=\s*(?:[,\]}]|$)))/.source,
  ].join("|"),
  "g",
);
const LONGEST_COLOURED_LINE = 2000;

/**
 * One line of YAML or JSON, in colours.
 * @param {string} line
 * @returns {(Node | string)[]}
 */
export function coloured(line) {
  const parts = [];
  let done = 0;
  for (const match of line.length > LONGEST_COLOURED_LINE ? [] : line.matchAll(TOKEN)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    parts.push(line.slice(done, match.index), element("span", kind, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, line.slice(done)];
}
