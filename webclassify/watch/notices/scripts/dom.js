// As much of the DOM as jQuery and pagers use. Nothing has a size or a place on a screen.

const elements = [];  // by serial; those of the page come first, in its order
const namedElements = new Map();  // by id, and forms by name
let changes = 0;  // to the tree

class Event {
  constructor(type, options) { Object.assign(this, {type, defaultPrevented: false, button: 0}, options); }
  initEvent(type, bubbles) { Object.assign(this, {type, bubbles}); }
  preventDefault() { this.defaultPrevented = true; }
  stopPropagation() { this.cancelBubble = true; }
  stopImmediatePropagation() { this.cancelBubble = true; }
}

const listeners = new WeakMap();

class EventTarget {
  addEventListener(type, listener) { listeners.set(this ?? window, [...listeners.get(this ?? window) ?? [], [type, listener]]); }
  removeEventListener(type, listener) {
    listeners.set(this ?? window, (listeners.get(this ?? window) ?? []).filter(own => own[0] !== type || own[1] !== listener));
  }
  dispatchEvent(event) {
    const path = [event.target = event.srcElement = this];
    while (event.bubbles && path.at(-1).parentNode) path.push(path.at(-1).parentNode);
    window.event = event;
    for (const node of path) {
      event.currentTarget = node;
      const code = node.attrs?.[`on${event.type}`], set = node[`on${event.type}`];
      if (typeof set === 'function' || code) {
        if (attempt(() => (set ?? handlerOf(code)).call(node, event)) === false) event.preventDefault();
      }
      for (const [type, listener] of listeners.get(node) ?? []) if (type === event.type) attempt(() => listener.call(node, event));
      if (event.cancelBubble) break;
    }
    return !event.defaultPrevented;
  }
}

const fire = (target, type, bubbles = false) => target.dispatchEvent(new Event(type, {bubbles}));
const handlerOf = code => Function('event', withStandIns(code));
const nodeOf = item => item instanceof Node ? item : new Text(`${item}`);
const collection = found => Object.defineProperty(found, 'item', {value: index => found[index], configurable: true});

// A member that an object lacks is looked for by name, as in document.f.page.
function withNamed(prototype, find) {
  return new Proxy(Object.create(prototype), {
    get: (own, name, self) => name in own || typeof name !== 'string' ? Reflect.get(own, name, self) : find(self, name),
  });
}

function namedIn(found, name) {
  const named = found.filter(({attrs}) => attrs.name === name || attrs.id === name);
  return named.length > 1 && named[0].type === 'radio' ? named : named[0];
}

const byName = found => Object.setPrototypeOf(collection(found), withNamed(Array.prototype, namedIn));

class Node extends EventTarget {
  childNodes = [];
  parentNode = null;
  get ownerDocument() { return this === document ? null : document; }
  get parentElement() { return this.parentNode?.nodeType === 1 ? this.parentNode : null; }
  get firstChild() { return this.childNodes[0] ?? null; }
  get lastChild() { return this.childNodes.at(-1) ?? null; }
  get children() { return this.childNodes.filter(child => child.nodeType === 1); }
  get firstElementChild() { return this.children[0] ?? null; }
  get lastElementChild() { return this.children.at(-1) ?? null; }
  sibling(step, among) { return this.parentNode?.[among][this.parentNode[among].indexOf(this) + step] ?? null; }
  get nextSibling() { return this.sibling(1, 'childNodes'); }
  get previousSibling() { return this.sibling(-1, 'childNodes'); }
  get nextElementSibling() { return this.sibling(1, 'children'); }
  get previousElementSibling() { return this.sibling(-1, 'children'); }
  get textContent() { return this.childNodes.map(child => child.textContent).join(''); }
  set textContent(text) { this.replaceChildren(...(text ?? '') === '' ? [] : [`${text}`]); }
  getRootNode() { return this.parentNode?.getRootNode() ?? this; }
  hasChildNodes() { return this.childNodes.length > 0; }
  contains(node) { return node === this || (node?.parentNode ? this.contains(node.parentNode) : false); }
  compareDocumentPosition(other) {
    if (other === this || other.getRootNode() !== this.getRootNode()) return +(other !== this);
    return this.contains(other) ? 20 : other.contains(this) ? 10 : this.serial < other.serial ? 4 : 2;
  }

  adopt(child) { this.childNodes.push(child); child.parentNode = this; return child; }
  insertBefore(child, next) {
    for (const node of child.nodeType === 11 ? [...child.childNodes] : [child]) {
      if (node.contains(this)) throw new TypeError('a node cannot hold itself');
      node.remove();
      const place = this.childNodes.indexOf(next);
      this.childNodes.splice(place < 0 ? this.childNodes.length : place, 0, node);
      node.parentNode = this;
      if (document.contains(this)) changes++, node.localName === 'script' && startScript(node);
    }
    return child;
  }
  appendChild(child) { return this.insertBefore(child, null); }
  removeChild(child) { child.remove(); return child; }
  replaceChild(child, old) { this.insertBefore(child, old); return this.removeChild(old); }
  append(...items) { for (const item of items) this.appendChild(nodeOf(item)); }
  replaceChildren(...items) { for (const child of this.childNodes.splice(0)) child.parentNode = null; this.append(...items); }
  remove() { this.parentNode?.childNodes.splice(this.parentNode.childNodes.indexOf(this), 1); this.parentNode = null; }
  cloneNode(deep) {
    const copy = this.copy();
    for (const child of deep ? this.childNodes : []) copy.adopt(child.cloneNode(true));
    return copy;
  }

  descendants(test, found = []) {
    flushWritten();
    const collect = node => node.childNodes.forEach(child => child.nodeType === 1 && (test(child) && found.push(child), collect(child)));
    collect(this);
    return collection(found);
  }
  querySelectorAll(source) { return this.descendants(selector(source, this)); }
  querySelector(source) { return this.querySelectorAll(source)[0] ?? null; }
  getElementsByTagName(tag) { tag = tag.toLowerCase(); return this.descendants(own => tag === '*' || own.localName === tag); }
  getElementsByClassName(names) { return this.querySelectorAll(names.trim().replace(/^|\s+/g, '.')); }
}

class Text extends Node {
  nodeType = 3;
  nodeName = '#text';
  constructor(data) { super(); this.data = data; }
  get textContent() { return this.data; }
  set textContent(text) { this.data = `${text}`; }
  get nodeValue() { return this.data; }
  copy() { return new Text(this.data); }
}

class DocumentFragment extends Node {
  nodeType = 11;
  copy() { return new DocumentFragment(); }
}

const fragmentOf = markup => parseInto(new DocumentFragment(), `${markup ?? ''}`);
const create = tag => new (tag === 'form' ? Form : Element)(tag);

class Element extends Node {
  nodeType = 1;
  attrs = Object.create(null);
  style = {setProperty() {}, removeProperty() {}, getPropertyValue: () => ''};
  constructor(tag) {
    super();
    this.localName = tag;
    this.nodeName = this.tagName = tag.toUpperCase();
    this.serial = elements.push(this) - 1;
  }
  copy() { const copy = create(this.localName); Object.assign(copy.attrs, this.attrs); return copy; }
  getAttribute(name) { return this.attrs[name.toLowerCase()] ?? null; }
  setAttribute(name, value) { this.attrs[name.toLowerCase()] = `${value}`; }
  hasAttribute(name) { return name.toLowerCase() in this.attrs; }
  removeAttribute(name) { delete this.attrs[name.toLowerCase()]; }
  get attributes() { return Object.entries(this.attrs).map(([name, value]) => ({name, value})); }
  get dataset() {
    const name = key => `data-${String(key).replace(/[A-Z]/g, '-$&').toLowerCase()}`;
    return new Proxy(this.attrs, {get: (attrs, key) => attrs[name(key)], set: (attrs, key, value) => (attrs[name(key)] = `${value}`, true)});
  }
  get classList() {
    const own = () => this.className.split(/\s+/).filter(Boolean), contains = name => own().includes(name);
    const remove = (...names) => { this.className = own().filter(name => !names.includes(name)).join(' '); };
    const add = (...names) => { this.className = [...new Set([...own(), ...names])].join(' '); };
    return {contains, add, remove, toggle: (name, on = !contains(name)) => (on ? add : remove)(name)};
  }
  get innerHTML() { return this.childNodes.map(child => markupOf(child)).join(''); }
  set innerHTML(markup) { RAW.has(this.localName) ? this.textContent = markup : this.replaceChildren(fragmentOf(markup)); }
  get outerHTML() { return markupOf(this); }
  insertAdjacentHTML(where, markup) {
    const [parent, next] = {beforebegin: [this.parentNode, this], afterbegin: [this, this.firstChild], beforeend: [this],
      afterend: [this.parentNode, this.nextSibling]}[where.toLowerCase()];
    parent.insertBefore(fragmentOf(markup), next);
  }
  matches(source) { return selector(source, this)(this); }
  closest(source) { return this.matches(source) ? this : this.parentElement?.closest(source) ?? null; }
  getClientRects() { return [this.getBoundingClientRect()]; }
  getBoundingClientRect() { return {top: 0, left: 0, right: 0, bottom: 0, width: 0, height: 0}; }
  focus() {}
  blur() {}
  scrollIntoView() {}

  get type() { return this.attrs.type?.toLowerCase() ?? {input: 'text', button: 'submit', select: 'select-one'}[this.localName] ?? ''; }
  set type(value) { this.attrs.type = `${value}`; }
  get form() { return this.closest('form') ?? [...document.forms].find(form => form.elements.includes(this)) ?? null; }
  get options() { return this.getElementsByTagName('option'); }
  get selectedIndex() { return Math.max(0, this.options.findLastIndex(option => 'selected' in option.attrs)); }
  set selectedIndex(index) { this.options.forEach((option, at) => at === index ? option.attrs.selected = '' : delete option.attrs.selected); }
  get selected() { const menu = this.closest('select'); return menu?.options[menu.selectedIndex] === this; }
  set selected(on) { const menu = this.closest('select'); if (on && menu) menu.selectedIndex = menu.options.indexOf(this); }
  get value() {
    if (this.localName === 'select') return this.options[this.selectedIndex]?.value ?? '';
    return this.attrs.value ?? (/radio|checkbox/.test(this.type) ? 'on' : this.textContent);
  }
  set value(value) {
    if (this.localName === 'select') this.selectedIndex = this.options.findIndex(option => option.value === `${value}`);
    else this.attrs.value = `${value ?? ''}`;
  }

  click() {
    if (this.disabled) return;
    if (this.localName === 'option') return this.selected = true, void fire(this.closest('select'), 'change', true);
    if (!fire(this, 'click', true)) return;
    const href = this.closest('a[href]')?.attrs.href, form = /^(submit|image)$/.test(this.type) && this.form;
    if (form) fire(form, 'submit', true) && submit(form, fieldsOf(form, this));
    else if (href) navigate(href);
  }
}

const property = (name, get, set) => Object.defineProperty(Element.prototype, name, {get, set, configurable: true});
for (const name of setOf('id className name title src href action method target rel')) {
  const key = name === 'className' ? 'class' : name, isAddress = /src|href/.test(name);
  property(name, function () { return isAddress && key in this.attrs ? new URL(this.attrs[key], location).href : this.attrs[key] ?? ''; },
    function (value) { this.attrs[key] = `${value}`; });
}
for (const name of setOf('checked disabled')) {
  property(name, function () { return name in this.attrs; }, function (on) { on ? this.attrs[name] = '' : delete this.attrs[name]; });
}
for (const name of setOf('text innerText')) property(name, function () { return this.textContent; }, function (text) { this.textContent = text; });
for (const name of setOf('protocol host hostname port pathname search hash')) property(name, function () { return new URL(this.href, location)[name]; }, () => {});

class Form extends Element {
  // A form that is opened between a table's rows is left empty by the parser, and its fields stand after it.
  get elements() {
    const isEmptied = !this.children.length && /^(table|tbody|tr)$/.test(this.parentNode?.localName);
    return byName((isEmptied ? this.parentNode : this).querySelectorAll('input, select, textarea, button'));
  }
  submit() { submit(this); }
}
Object.setPrototypeOf(Form.prototype, withNamed(Element.prototype, (form, name) => form.elements[name]));

class Document extends Node {
  nodeType = 9;
  nodeName = '#document';
  readyState = 'loading';
  cookie = '';
  referrer = '';
  implementation = {createHTMLDocument: () => parseInto(new Document(), '<html><head></head><body></body></html>')};
  get defaultView() { return window; }
  get documentElement() { return this.firstElementChild; }
  get head() { return this.documentElement.children[0]; }
  get body() { return this.documentElement.children.find(child => child.localName === 'body'); }
  get forms() { return byName(this.getElementsByTagName('form')); }
  get scripts() { return this.getElementsByTagName('script'); }
  get all() { return byName(this.getElementsByTagName('*')); }
  get URL() { return location.href; }
  get domain() { return location.hostname; }
  get location() { return location; }
  set location(href) { navigate(href); }
  getElementById(id) { return this.descendants(({attrs}) => attrs.id === `${id}`)[0] ?? null; }
  getElementsByName(name) { return this.descendants(({attrs}) => attrs.name === name); }
  createElement(tag) { return create(tag.toLowerCase()); }
  createTextNode(text) { return new Text(`${text}`); }
  createComment() { return new Text(''); }
  createDocumentFragment() { return new DocumentFragment(); }
  createEvent() { return new Event(''); }
  write(...texts) { written += texts.join(''); }
  writeln(...texts) { written += `${texts.join('')}\n`; }
}
Object.setPrototypeOf(Document.prototype, withNamed(Node.prototype, (_, name) => namedElements.get(name)?.closest('form')));

// What a script writes may be cut anywhere, so it is parsed only when the script ends or looks at the tree.
let written = '', writingBefore = null;

function flushWritten() {
  const markup = written, parent = markup && document.currentScript?.parentNode;
  written = '';
  if (parent) parent.insertBefore(fragmentOf(markup), writingBefore);
}

function build(tree) {
  if (typeof tree === 'string') return new Text(tree);
  const [tag, attrs, ...children] = tree, element = create(tag);
  Object.assign(element.attrs, attrs);
  for (const child of children) element.adopt(build(child));
  return element;
}

const document = new Document();
