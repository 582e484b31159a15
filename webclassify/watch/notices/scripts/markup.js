// Markup to nodes and back, and CSS selectors. The page itself arrives parsed; this reads what its scripts write.

const setOf = words => new Set(words.split(' '));
const VOID = setOf('area base br col embed hr img input link meta param source');
const RAW = setOf('script style textarea');
const CLOSES = {li: ['li'], option: ['option'], p: ['p'], a: ['a'], td: ['td', 'th'], th: ['td', 'th'], tr: ['td', 'th', 'tr']};
const ENTITIES = {amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ', raquo: '»', laquo: '«', rsaquo: '›',
  hellip: '…', middot: '·', ldquo: '“', rdquo: '”', mdash: '—'};

const unescaped = text => text.replace(/&(?:#x([\da-f]{1,5})|#(\d{1,6})|(\w+));/gi, (all, hex, decimal, name) =>
  name ? ENTITIES[name] ?? all : String.fromCodePoint(hex ? parseInt(hex, 16) : +decimal));
const escaped = text => text.replace(/[&<"]/g, mark => ({'&': '&amp;', '<': '&lt;', '"': '&quot;'})[mark]);

function parseInto(root, markup) {
  const token = /<!\[CDATA\[([^]*?)\]\]>|<!--[^]*?-->|<[!?][^>]*>|<(\/?)([a-z][\w:-]*)((?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*)>|<?[^<]*/giy;
  let open = root;
  while (token.lastIndex < markup.length) {
    const [all, data, slash, spelt, rest] = token.exec(markup), tag = spelt?.toLowerCase();
    if (!tag) {
      if (data !== undefined || !/^<[!?]/.test(all)) open.adopt(new Text(data ?? unescaped(all)));
    } else if (slash) {
      let closed = open;
      while (closed !== root && closed.localName !== tag) closed = closed.parentNode;
      if (closed !== root) open = closed.parentNode;
    } else {
      while (open !== root && CLOSES[tag]?.includes(open.localName)) open = open.parentNode;
      if (tag === 'tr' && open !== root && open.localName === 'table') open = open.adopt(create('tbody'));
      const element = open.adopt(create(tag));
      for (const [, name, ...value] of rest.matchAll(/([^\s=/"']+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?/g)) {
        element.attrs[name.toLowerCase()] ??= unescaped(value.join(''));
      }
      if (RAW.has(tag)) {
        const [text] = markup.slice(token.lastIndex).split(new RegExp(`</${tag}`, 'i'), 1);
        element.adopt(new Text(text));
        token.lastIndex += text.length;
      }
      if (!VOID.has(tag)) open = element;
    }
  }
  return root;
}

// With `numbered`, each element says which it is, so that Python can name one to press.
function markupOf(node, numbered) {
  if (node.nodeType === 3) return ['script', 'style'].includes(node.parentNode?.localName) ? node.data : escaped(node.data);
  if (node.nodeType !== 1) return '';
  const tag = node.localName, attrs = numbered ? {...node.attrs, 'data-node': `${node.serial}`} : node.attrs;
  if (numbered && tag === 'script') return '';
  const start = `<${tag}${Object.entries(attrs).map(([name, value]) => ` ${name}="${escaped(value)}"`).join('')}>`;
  return VOID.has(tag) ? start : `${start}${node.childNodes.map(child => markupOf(child, numbered)).join('')}</${tag}>`;
}

const ATTRIBUTE_TESTS = {
  '': () => true,
  '=': (own, value) => own === value,
  '^=': (own, value) => own.startsWith(value),
  '$=': (own, value) => own.endsWith(value),
  '*=': (own, value) => own.includes(value),
  '~=': (own, value) => own.split(/\s+/).includes(value),
};
const SELECTOR_PART = /\s*([>+~,])\s*|(\s+)|([#.:]?)([\w\u0080-\uffff-]+|\*)|\[\s*([\w:-]+)\s*(?:([$^*~]?=)\s*(?:"([^"]*)"|'([^']*)'|([^\]\s]*))\s*)?\]/y;

// A test of an element. It throws at what it does not know, and jQuery then does the work itself.
function selector(source, scope) {
  const any = () => true, choices = [], text = `${source}`.trim();
  let test = any;
  for (SELECTOR_PART.lastIndex = 0; SELECTOR_PART.lastIndex < text.length;) {
    const [, joint, space, mark, name, attribute, operator = '', ...value] = SELECTOR_PART.exec(text) ?? unknown();
    const before = test, also = own => (test = element => own(element) && before(element));
    const has = (key, how, wanted) => also(({attrs}) => key in attrs && ATTRIBUTE_TESTS[how](attrs[key], wanted));
    if (joint === ',') choices.push(test), test = any;
    else if (joint || space) test = element => related(element, joint).some(before);
    else if (attribute) has(attribute.toLowerCase(), operator, value.join(''));
    else if (mark === '#') has('id', '=', name);
    else if (mark === '.') has('class', '~=', name);
    else if (!mark) also(element => name === '*' || element.localName === name.toLowerCase());
    else if (name === 'scope') also(element => element === scope);
    else if (name === 'checked') also(element => element.checked || element.selected);
    else if (name === 'disabled') has('disabled', '');
    else if (name === 'first-child') also(element => !element.previousElementSibling);
    else if (name === 'last-child') also(element => !element.nextElementSibling);
    else unknown();
  }
  choices.push(test);
  return element => choices.some(choice => choice(element));

  function unknown() { throw new SyntaxError(source); }
  function related(element, joint) {
    const way = joint === '+' || joint === '~' ? 'previousElementSibling' : 'parentElement', found = [];
    while ((element = element[way])) found.push(element);
    return joint === '+' || joint === '>' ? found.slice(0, 1) : found;
  }
}
