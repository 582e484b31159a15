// One visit: load the page, do the actions, and report. engine.py calls what this returns.
//
// given:  tree, url, now, files (by address; null for one that cannot be had) and actions, each of which is
//         {press: serial}, {answer: request, text}, {turn: call, key, page} or {follow: [serial]}
// report: what `Report` in tab.py holds

const MAX_TASKS = 2000, PATIENCE = 1500;  // milliseconds; a later timer is a slide show or a refresh
const SCRIPT_FILE = /^[^?#]*(?:\.js|\/WebResource\.axd)(?:[?#;]|$)/i;
const PROBE = /^\s*\{"‹›":(\d+)\}\s*$/, ONLY_TELLS = /(?:alert|msg|message|toast|tips?|log|error|info)$/i;
const {parse, stringify} = JSON, wanted = new Set(), targets = {}, urgent = [];
const report = {};
let hasActed = false;  // after that, a script file is asked for as data

function startScript(script) {
  if (script.hasStarted || !/^$|script/i.test(script.type)) return;
  script.hasStarted = true;
  if (document.currentScript) urgent.push(script);  // it was written by the script before
  else if (script.attrs.src) later(script);
  else attempt(() => (0, eval)(withStandIns(script.textContent)));
}

function* runScript(script) {
  const src = script.attrs.src?.trim(), finish = () => later(() => fire(script, 'load'));
  if (src && (!SCRIPT_FILE.test(src) || hasActed)) {  // JSONP
    return ask({method: 'GET', url: src, headers: {}}, text => (later(PROBE.test(text) ? probeCall(src, text) : text), finish()));
  }
  if (src && !(src in given.files)) wanted.add(src);
  const code = src ? given.files[src] : withStandIns(script.textContent);
  if (!code) return;
  document.currentScript = script;
  writingBefore = script.nextSibling;
  Object.setPrototypeOf(window, src ? everywhere : standIns);
  yield code;
  Object.setPrototypeOf(window, standIns);
  yield () => flushWritten();
  document.currentScript = null;
  if (src) finish();
  for (const written of urgent.splice(0)) yield* runScript(written);
}

const probeCall = (src, text) => `${/(?:callback|jsonp|cb)=([\w$.]+)/i.exec(src)?.[1] ?? 'callback'}(JSON.parse('${text}'))`;

function* settle() {
  const end = clock + PATIENCE;
  for (let count = 0; count < MAX_TASKS && tasks[0]?.at <= end; count++) {
    const {work, at} = tasks.shift();
    clock = at;
    work instanceof Element ? yield* runScript(work) : yield work;
  }
  tasks.length = 0;
}

// With no text, the script gets a probe, which tells whether it does more with a reply than announce it.
function answer(number, text) {
  const request = requests[number], receive = request?.receive;
  if (!receive) return;
  request.receive = null;
  request.is_shown = text !== undefined;
  const before = changes + errors;
  attempt(() => receive(text ?? `{"‹›":${number}}`));
  request.is_shown ||= changes + errors > before;
}

JSON.parse = (text, ...more) => {
  const request = typeof text === 'string' && requests[PROBE.exec(text)?.[1]];
  return request ? unknown('reply', key => request.is_shown ||= !ONLY_TELLS.test(key), {}) : parse(text, ...more);
};

function* act(action) {
  if ('press' in action) yield () => elements[action.press]?.click();
  if ('answer' in action) yield () => answer(action.answer, action.text);
  if ('turn' in action) yield () => turnWidget(calls[action.turn], action.key, action.page);
  for (const serial of action.follow ?? []) {
    const before = requests.length;
    yield* act({press: serial});
    targets[serial] = requests.splice(before).find(request => request.kind === 'page')?.url;
  }
  yield* settle();
}

// Yields code for the global scope, or functions. Each gets its own time limit.
function* visit() {
  document.adopt(build(given.tree));
  for (const element of elements.toReversed()) namedElements.set(element.id, element);
  for (const form of document.forms) namedElements.set(form.name, form);
  for (const script of document.scripts) {
    if (/^$|script|module/i.test(script.type)) script.hasStarted = true, yield* runScript(script);
  }
  document.readyState = 'interactive';
  yield () => fire(document, 'DOMContentLoaded');
  yield* settle();
  document.readyState = 'complete';
  yield () => { if (document.body?.attrs.onload) window.onload = handlerOf(document.body.attrs.onload); };
  yield () => fire(window, 'load');
  yield* settle();
  for (const action of given.actions) {
    Object.assign(report, {first_request: requests.length, first_call: calls.length});
    errors = 0;
    hasActed = true;
    yield* act(action);
  }
  Object.assign(report, {requests: requests.slice(0, 200), calls: calls.slice(0, 200), markup: markupOf(document.documentElement, true),
    has_failed: errors > 0});
  for (const [number, request] of report.requests.entries()) {
    if (!request.receive) continue;
    const before = {calls: calls.length, effects: changes + errors};
    yield () => answer(number);
    yield* settle();
    request.is_shown ||= changes + errors > before.effects || calls.slice(before.calls).some(call => !ONLY_TELLS.test(call.name));
  }
}

// The arguments of a call, as far as JSON can say them
function plain(value, depth = 0) {
  if (isFunction(value)) return {function: true};
  if (unknowns.has(value) || depth > 3 || value === undefined) return null;
  if (Array.isArray(value)) return value.slice(0, 20).map(inner => plain(inner, depth + 1));
  if (typeof value !== 'object' || !value) return value;
  return value.constructor === Object ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, plain(inner, depth + 1)])) : null;
}

const steps = visit();
return wish => {
  if (wish === 'report') {
    const told = report.calls.map(({name, values, place}) => [name, attempt(() => plain(values)) ?? [], place]);
    return stringify({...report, calls: told, wanted: [...wanted], targets}, (_, value) => typeof value === 'string' ? value.toWellFormed() : value);
  }
  if (wish === 'failed') return void errors++;
  const {value, done} = steps.next();
  return done ? null : typeof value === 'function' ? (attempt(value), '') : value;
};
