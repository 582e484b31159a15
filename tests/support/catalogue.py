"""Find the product's English texts. ``python -m tests.support.catalogue`` brings the catalogues in line with them.

A screen's texts are what ``_()`` is given. Messages are not marked, so that none can be forgotten: every string of the
source that reads as English is one. A string that no reader sees is given itself as its translation.
A field of a message that holds a name, as the source's own word for it shows, is noted, and is never translated.
"""

import ast
import re
from functools import cache
from itertools import count
from pathlib import Path

import jinja2
import polib
from typer.main import get_command

import webclassify
from webclassify.cli import build_app, paragraphs
from webclassify.translation import NAMES_NOTE

PACKAGE = Path(webclassify.__file__).parent
FOLDER = PACKAGE / "locale" / "zh"
_FOR_PROGRAMMERS = re.compile(r"_|re2?\..*|.*\.debug|(Type|Runtime|Key|Attribute|Assertion)Error|.*\.(css|xpath)")
_SHOWS = re.compile(r"(.*\.)?((?!Value)[A-Z]\w*Error|tell|say|remark|track|abort)")
_LOGS = re.compile(r".*[lL]ogger.*\.(info|warning|error|exception)")
_NAMES = re.compile(
    r"([\w.\[\]]+\.)?(name|title|titles|label|labels|crawl|task|digest|site|known|stored|reference|path|file|folder|sheet"
    r"|out|under|users\[0\]|row\['name'\])|source\.name or .*|counts\(progress\.labels\)"
    r"|', '\.join\(.*\b(labels\w*|known|latest|names|named|lacking|empty|users|field_names|crawl|name)\b.*"
)
_CODE = re.compile(
    r"^[\u4e00-\u9fff]|\| None$|^/\S*<|^\s*(<|\(?\.?//|\(\?|[A-Z]{3,} [A-Z({]|[A-Z]{4,} \w+\b.* [A-Z]{3,}|PRAGMA|SET )|"
    r"::|\[@|=>|\|\S+\|\S+\||\\[wsb]"
)


def screen_texts():
    """Pairs of context and text."""
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    for path in sorted((PACKAGE / "web").rglob("*.html")):
        for call in environment.parse(path.read_text("utf-8")).find_all(jinja2.nodes.Call):
            if getattr(call.node, "name", None) == "_":
                yield _keyed(*(argument.as_const() for argument in call.args))
    for path in sorted((PACKAGE / "web").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "_":
                yield _keyed(*map(ast.literal_eval, node.args))


def messages():
    """Each string of the source, with whether it must be translated. Shorter ones may be, such as a state's name."""
    found = dict.fromkeys(_help(get_command(build_app())), True)
    for path, tree in _sources().items():
        if path.parent.name == "spiders" and "name = " in ast.unparse(tree):  # `crawl --help` shows it
            found[ast.get_docstring(tree).partition("\n")[0]] = True
        for text, is_shown in _strings(tree):
            for line in map(str.strip, text.split("\n")):
                words = len(re.findall(r"(?<![^\s(])[A-Za-z][a-z']+(?![^\s,.:;?)])", line))
                is_prose = words >= (1 if is_shown or re.match(r"[A-Z][a-z]+:? ", line) else 3)
                found[line] = found.get(line) or (is_prose and not _CODE.search(text) and "Example: " not in line)
    return found


def name_notes():
    """By message, the note of its fields that hold names wherever it is used."""
    found = {}
    for node in (node for tree in _sources().values() for node in ast.walk(tree)):
        if isinstance(node, ast.JoinedStr):
            text = next(_strings(node))[0]
            values = [part for part in node.values if isinstance(part, ast.FormattedValue)]
            names = {
                n for n, one in enumerate(values) if one.conversion < 0 and _NAMES.fullmatch(ast.unparse(one.value))
            }
            for line in map(str.strip, text.split("\n")):
                found[line] = found.get(line, names) & {n for n in names if f"{{{n}}}" in line}
    return {text: NAMES_NOTE + " ".join(map(str, sorted(names))) for text, names in found.items() if names}


def headings():
    """Those that a command spells out where it prints its table."""
    for node in (node for tree in _sources().values() for node in ast.walk(tree)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "print_rows":
            lists = [one for one in ast.walk(node.args[1]) if isinstance(one, ast.List | ast.Tuple)]
            yield from (item.value for one in lists for item in one.elts if isinstance(item, ast.Constant))


def entries(domain):
    return [
        entry
        for path in sorted(FOLDER.glob(f"{domain}*.po"))
        if "others" not in path.name
        for entry in polib.pofile(str(path))
    ]


@cache
def _sources():
    paths = [path for path in sorted(PACKAGE.rglob("*.py")) if "migrations" not in path.parts]
    # The API speaks to programs.
    return {path: ast.parse(path.read_text("utf-8")) for path in paths if not path.match("web/screens/api.py")}


def _keyed(text, context=None):
    return context, text


def _help(command):
    for described in (command, *command.params):
        for paragraph in paragraphs(getattr(described, "help", None) or ""):
            if paragraph and not paragraph.startswith("Example: "):
                yield paragraph
    for inner in getattr(command, "commands", {}).values():
        yield from _help(inner)


def _strings(node, is_shown=False, is_logged=False):
    fields = (f"{{{number}}}" for number in count())
    match node:
        case ast.Expr(value=ast.Constant()) | ast.keyword(arg="help"):
            return
        case ast.Call(func=function):
            name = ast.unparse(function)
            if _FOR_PROGRAMMERS.fullmatch(name):
                return
            is_shown, is_logged = bool(_SHOWS.fullmatch(name)), bool(_LOGS.fullmatch(name))
        case ast.Constant(value=str(text)):
            field = r"%[sdr]" if is_logged else r"\{\w*(:[^{}]*)?\}"
            yield re.sub(field, lambda _: next(fields), text), is_shown or is_logged
        case ast.JoinedStr(values=parts):
            yield "".join(part.value if isinstance(part, ast.Constant) else next(fields) for part in parts), is_shown
            for part in parts:
                yield from _strings(part.value, is_shown) if isinstance(part, ast.FormattedValue) else ()
            return
        case ast.Subscript() | ast.Compare():
            is_shown = False
    for child in ast.iter_child_nodes(node):
        yield from _strings(child, is_shown, is_logged)


def _update(domain, known, notes):
    old = {(entry.msgctxt, entry.msgid): entry.msgstr for entry in entries(domain)}
    new = polib.POFile(wrapwidth=0)
    new.metadata = {"Language": "zh", "Content-Type": "text/plain; charset=UTF-8"}
    for context, text in sorted(known, key=lambda key: (key[1], key[0] or "")):
        if known[context, text] or (context, text) in old:
            chinese = old.get((context, text), "")
            new.append(polib.POEntry(msgctxt=context, msgid=text, msgstr=chinese, comment=notes.get(text, "")))
    new.save(str(FOLDER / f"{domain}.po"))
    print(f"{domain}.po: {len(new.untranslated_entries())} to translate")


if __name__ == "__main__":
    _update("screens", dict.fromkeys(screen_texts(), True), {})
    _update("messages", {(None, text): is_needed for text, is_needed in messages().items()}, name_notes())
