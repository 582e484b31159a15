// What stands in for the scripts that a page names but that are not at hand: those of other sites, or missing ones.

const UNKNOWN = '‹›';
const calls = [];  // of stand-ins
const unknowns = new WeakSet();

// A value of which nothing is known. Any use of it succeeds, and in a text it leaves a mark.
function unknown(name, onRead = nothing, own = function () {}) {
  const known = {then: undefined, promise: undefined, length: 0, nodeType: undefined, item: undefined, toJSON: () => UNKNOWN,
    [Symbol.toPrimitive]: hint => hint === 'number' ? NaN : UNKNOWN, [Symbol.iterator]: () => [].values()};
  const call = values => (called(name, values), unknown(`${name}()`));
  const value = new Proxy(own, {
    get: (_, key) => Object.hasOwn(known, key) || typeof key === 'symbol' ? known[key] : (onRead(key), unknown(`${name}.${key}`)),
    set: (_, key, set) => (known[key] = set, true),
    apply: (_, self, values) => call(values),
    construct: (_, values) => call(values),
  });
  unknowns.add(value);
  return value;
}

const isFunction = value => typeof value === 'function' && !unknowns.has(value);

function called(name, values, element) {
  const about = element?.[0] ?? namedElements.get(`${values[0]?.elem ?? ''}`.replace('#', '') || null) ?? document.currentScript;
  calls.push({name, values, element, place: element?.length === 0 ? null : about?.serial ?? -1});
  const [options] = values;
  if (/(^|\.)(use|require|requirejs|ready)$/.test(name)) {
    for (const work of values.filter(isFunction)) later(() => work(...Array.from({length: work.length}, () => unknown('module'))));
  } else if (/^Vue(\.createApp)?$|^createApp$/.test(name)) {
    startVue(options);
  } else if (/table\.render$/.test(name) && options?.url) {  // layui's, which adds the paging itself
    const data = {[options.request?.pageName ?? 'page']: 1, [options.request?.limitName ?? 'limit']: options.limit ?? 10, ...options.where};
    library().ajax({url: options.url, type: options.method, data, success: unknown('table')});
  }
}

// Its data and methods, and the hooks that fetch a list. Nothing is drawn.
function startVue(options) {
  const self = new Proxy({$http: axios, $axios: axios, $nextTick: later}, {set: (...change) => (changes++, Reflect.set(...change))});
  for (const [name, method] of Object.entries(options.methods ?? {})) self[name] = method.bind(self);
  Object.assign(self, isFunction(options.data) ? options.data.call(self) : options.data);
  for (const hook of ['setup', 'created', 'beforeMount', 'mounted']) attempt(() => options[hook]?.call(self));
}

function axios(first, more) {
  const {url, method, params = {}, data, headers} = typeof first === 'string' ? {...more, url: first} : first;
  const query = `${new URLSearchParams(params)}`, isJson = data?.constructor === Object;
  const options = {method, body: isJson ? JSON.stringify(data) : data, headers: {...isJson && {'content-type': 'application/json'}, ...headers}};
  return fetch(query ? url + (url.includes('?') ? '&' : '?') + query : url, options)
    .then(reply => reply.json().catch(reply.text)).then(body => ({status: 200, data: body}));
}
Object.assign(axios, {defaults: unknown('axios'), interceptors: unknown('axios'), create: () => axios, get: axios,
  post: (url, data, more) => axios(url, {...more, data, method: 'POST'})});

// jQuery is our own copy, read when a script first uses it, with the members that its old versions had.
let jQuery;
const plugins = {};

function library() {
  if (jQuery !== undefined) return jQuery;
  jQuery = null;  // it looks for an earlier copy of itself
  const module = {exports: {}};
  Function('module', 'define', jquery)(module);
  jQuery = module.exports;
  const {load} = jQuery.fn;
  Object.assign(jQuery.fn, {
    andSelf: jQuery.fn.addBack,
    size() { return this.length; },
    live(type, handler) { return this.on(type, handler); },
    load(...values) { return isFunction(values[0]) ? this.on('load', values[0]) : load.apply(this, values); },
  });
  jQuery.browser = {};
  jQuery.fx.off = true;
  jQuery.ajaxPrefilter((options, _, reply) => { Object.assign(reply, {success: reply.done, error: reply.fail, complete: reply.always}); });
  Object.setPrototypeOf(jQuery.fn, plugins);
  return jQuery;
}

// They lie behind the page's own names, and are taken away while a script file looks at what there is.
const everywhere = Object.create(Object.prototype), standIns = Object.create(everywhere);
for (const name of ['$', 'jQuery']) {
  Object.defineProperty(everywhere, name, {get: library, set: value => Object.defineProperty(window, name, {value, writable: true, configurable: true})});
}
everywhere.axios = axios;
standIns.__doPostBack = (target, argument) => {
  const form = document.querySelector('[name=__VIEWSTATE]').form, fields = new Map(fieldsOf(form));
  submit(form, [...fields.set('__EVENTTARGET', target).set('__EVENTARGUMENT', argument)]);
};
Object.setPrototypeOf(window, standIns);

// Give a stand-in to each name and jQuery plugin in this code, but for those that it asks about before using them.
function withStandIns(code) {
  const asked = new Set(Array.from(code.matchAll(/(?:typeof[\s(]+|\bwindow\.)([\w$]+)/g), found => found[1]));
  for (const name of new Set(code.match(/(?<![\w$.])[a-z_$][\w$]*/gi))) {
    if (!(name in window || asked.has(name))) standIns[name] = namedElements.get(name) ?? unknown(name);
  }
  for (const [, name] of code.matchAll(/\)\s*\.(?!then|catch|promise|toJSON|toString)(\w+)\s*\(/g)) {
    plugins[name] ??= function (...values) { called(name, values, this); return this; };
  }
  return code;
}

// Do as a pager widget does when it turns to a page: tell its callbacks, and those of its element's events.
function turnWidget({values, element}, key, page) {
  const options = values.findLast(value => value?.constructor === Object), said = {...options, [key]: page, getCurrent: () => page};
  const valueFor = name => /first/i.test(name) ? false : /^(?:\w*(?:page|num|index|cur)\w*|[pni]|no)$/i.test(name) ? page : said;
  const events = Object.entries(element?.[0] ? library()._data(element[0], 'events') ?? {} : {});
  const handlers = [...Object.entries(options), ...events.map(([name, [own]]) => [name, own.handler])];
  const [, handler] = handlers.find(([name, own]) => isFunction(own) && /pag|jump|back|change|click/i.test(name)) ?? [];
  handler?.(.../\(([^)]*)\)|^[\w$]+(?=\s*=>)/.exec(`${handler}`)[0].match(/[\w$]+/g)?.map(valueFor) ?? []);
}
