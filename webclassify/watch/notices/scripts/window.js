// The window: addresses, timers and requests. A request is only written down.

const window = globalThis;
const requests = [];  // each with its `receive`, if it awaits a reply
const tasks = [];  // functions, or code for the global scope
let clock = 0, errors = 0;

function attempt(work) {
  try { return work(); } catch { errors++; }
}

function later(work, delay = 0) {
  const task = {work, at: clock + (+delay || 0)}, place = tasks.findIndex(other => other.at > task.at);
  tasks.splice(place < 0 ? tasks.length : place, 0, task);
  return task;
}

class URLSearchParams extends Map {
  constructor(start = '') {
    const decoded = text => attempt(() => decodeURIComponent(text.replaceAll('+', ' '))) ?? text;
    const pairs = typeof start === 'string' ? [...start.matchAll(/([^?&=]+)=?([^&]*)/g)].map(found => found.slice(1).map(decoded)) : start;
    super(Symbol.iterator in pairs ? pairs : Object.entries(pairs));
  }
  get(name) { return super.get(name) ?? null; }
  append(name, value) { this.set(name, value); }
  toString() { return [...this].map(pair => pair.map(encodeURIComponent).join('=')).join('&'); }
}

class URL {
  constructor(href, base) {
    const [, scheme, host, path, query, hash = ''] = /^([a-z]+:)?(?:\/\/([^/?#]*))?([^?#]*)(\?[^#]*)?(#[^]*)?$/i.exec(`${href}`.trim());
    const from = scheme || base === undefined ? {pathname: '/'} : new URL(base), isWhole = host !== undefined || path[0] === '/';
    this.protocol = scheme ?? from.protocol;
    this.host = host ?? from.host ?? '';
    this.pathname = isWhole ? path || '/' : path ? from.pathname.replace(/[^/]*$/, () => path) : from.pathname;
    for (let before; before !== this.pathname;) this.pathname = (before = this.pathname).replace(/\/(?:[^/]+\/\.)?\.\//, '/');
    this.search = query ?? (isWhole || path ? '' : from.search);
    this.hash = hash;
  }
  get search() { return this.params ? `?${this.params}`.replace(/\?$/, '') : this.query; }
  set search(text) { this.params = null; this.query = `${text ?? ''}`.replace(/^(?=[^?])/, '?'); }
  get searchParams() { return this.params ??= new URLSearchParams(this.query); }
  get hostname() { return this.host.replace(/:\d+$/, ''); }
  get port() { return /:(\d+)$/.exec(this.host)?.[1] ?? ''; }
  get origin() { return `${this.protocol}//${this.host}`; }
  get href() { return this.origin + this.pathname + this.search + this.hash; }
  toString() { return this.href; }
}

const location = new Proxy(Object.assign(new URL(given.url), {assign: navigate, replace: navigate, reload() {}}), {
  set(own, name, value) {
    if (name === 'hash') own.hash = `${value}`.replace(/^#?/, '#'), later(() => fire(window, 'hashchange'));
    else navigate(name === 'href' ? value : Object.assign(new URL(own), {[name]: value}));
    return true;
  },
});

function navigate(to) {
  const href = `${to ?? ''}`.trim();
  if (/^javascript:/i.test(href)) later(withStandIns(attempt(() => decodeURIComponent(href.slice(11))) ?? href.slice(11)));
  else if (href[0] === '#') location.hash = href;
  else if (href) requests.push({kind: 'page', url: href});
}

function fieldsOf(form, button) {
  const isSent = field => field.name && !field.disabled && (/^(submit|image|button|reset|file)$/.test(field.type)
    ? field === button : field.checked || !/^(radio|checkbox)$/.test(field.type));
  return [...form.elements].filter(isSent).flatMap(({name, type, value}) =>
    type === 'image' ? [[`${name}.x`, '1'], [`${name}.y`, '1']] : [[name, value]]);
}

function submit(form, fields = fieldsOf(form)) {
  requests.push({kind: 'form', url: form.attrs.action || given.url, method: form.method.toUpperCase(), fields: fields.map(pair => pair.map(String))});
}

class FormData extends URLSearchParams {
  constructor(form) { super(form ? fieldsOf(form) : []); }
}

// `receive` is called with the reply's text, once there is one. A script that waits for it is answered at once.
function ask(request, receive, waits) {
  const number = requests.push(Object.assign(request, {kind: 'data', receive})) - 1;
  if (waits) answer(number, given.actions.find(action => action.answer === number)?.text);
}

class XMLHttpRequest extends EventTarget {
  readyState = 0;
  withCredentials = false;
  onabort = null;
  headers = {};
  open(method, url, isAsync = true) { Object.assign(this, {method: method.toUpperCase(), url: `${url}`, waits: !isAsync, readyState: 1}); }
  setRequestHeader(name, value) { this.headers[name.toLowerCase()] = `${value}`; }
  getResponseHeader(name) { return /content-type/i.test(name) ? this.type : null; }
  getAllResponseHeaders() { return `content-type: ${this.type}\r\n`; }
  get response() { return this.responseType === 'json' ? JSON.parse(this.responseText) : this.responseText; }
  get responseXML() { return parseInto(new Document(), this.responseText); }
  overrideMimeType() {}
  abort() {}
  send(body) {
    const {method, url, headers} = this;
    ask({method, url, headers, body: `${body ?? ''}`}, text => {
      const type = /^\s*[[{]/.test(text) ? 'application/json' : /^\s*<\?xml/.test(text) ? 'text/xml' : 'text/html';
      Object.assign(this, {readyState: 4, status: 200, statusText: 'OK', responseText: text, type});
      for (const name of ['readystatechange', 'load', 'loadend']) fire(this, name);
    }, this.waits);
  }
}

function fetch(url, {method = 'GET', headers = {}, body} = {}) {
  const named = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), `${value}`]));
  return new Promise(resolve => ask({method: method.toUpperCase(), url: `${url}`, headers: named, body: `${body ?? ''}`},
    text => resolve({ok: true, status: 200, headers: new Map(), text: async () => text, json: async () => JSON.parse(text)})));
}

// Every run of one page sees the same time and the same chance, so that it can be repeated.
Math.random = () => (given.now % 99991 + 1) / 99993;
Date = new Proxy(Date, {construct: (own, values, kind) => Reflect.construct(own, values.length ? values : [given.now], kind)});
Date.now = () => given.now;

const nothing = () => {};
const storage = () => ({getItem(key) { return this[key] ?? null; }, setItem(key, value) { this[key] = `${value}`; }, removeItem: nothing});
Object.defineProperty(window, 'location', {get: () => location, set: navigate});
Object.assign(window, {
  document, Event, Node, Element, URL, URLSearchParams, FormData, XMLHttpRequest, fetch,
  window, self: window, top: window, parent: window, HTMLElement: Element, CustomEvent: Event,
  DOMParser: class { parseFromString(text) { return parseInto(new Document(), text); } },
  Image: function () { return create('img'); },
  navigator: {userAgent: 'Mozilla/5.0 AppleWebKit/537.36 Chrome/120.0', appName: 'Netscape', appVersion: '5.0', platform: 'Win32', language: 'zh-CN'},
  screen: {width: 1920, height: 1080}, innerWidth: 1920, innerHeight: 1080,
  history: {pushState: nothing, replaceState: nothing, back: nothing, go: nothing},
  console: new Proxy({}, {get: () => nothing}),
  localStorage: storage(), sessionStorage: storage(),
  getComputedStyle: element => element.style,
  setTimeout: (work, delay, ...values) => later(typeof work === 'function' ? () => work(...values) : `${work}`, delay),
  clearTimeout: task => { if (task) task.work = nothing; },
  setInterval: nothing, clearInterval: nothing, requestAnimationFrame: nothing, scrollTo: nothing,
  open: navigate, alert: nothing, prompt: nothing,
  confirm: () => false,  // what needs a reader's consent is never done
});
for (const name of setOf('addEventListener removeEventListener dispatchEvent')) window[name] = EventTarget.prototype[name].bind(window);
