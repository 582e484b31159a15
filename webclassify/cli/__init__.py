"""The ``webclassify`` command: a thin front over ``actions``.

Every module of this package that defines ``app`` adds its commands. They import what is heavy inside the
command, so that ``--help`` stays quick.
"""

import importlib
import io
import pkgutil
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from webclassify import __version__
from webclassify.errors import UserError
from webclassify.translation import heading, in_the_locale, locale_language, translate_logs

GROUPS = {
    "Start here": ("demo", "serve", "crawl", "brief", "search", "export", "doctor"),
    "Find pages on a topic": ("topic", "mark", "why", "report", "compare", "failures", "retry"),
    "Watch columns": ("column", "source", "changes", "diff", "subject", "story", "star"),
    "Learn a site": ("site", "template", "cluster", "extract"),
    "Labels": ("train", "evaluate", "classify", "audit", "correct", "corpus", "models"),
    "Schedules": ("task", "digest", "scheduler", "job", "egg"),
    "The database": ("crawls", "stats", "import", "reprocess", "backup", "delete", "prune"),
}
_RICH_FRAME = (
    *("ARGUMENTS_PANEL_TITLE", "OPTIONS_PANEL_TITLE", "COMMANDS_PANEL_TITLE", "ERRORS_PANEL_TITLE"),
    *("DEFAULT_STRING", "ENVVAR_STRING", "REQUIRED_LONG_STRING", "ABORTED_TEXT", "RICH_HELP"),
)


class _ByJob(TyperGroup):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        if locale_language() != "en":
            _translate_help_when_shown(self)
            _translate_frame(with_rich=self.rich_markup_mode is not None)
        return super().main(*args, **kwargs)

    def make_context(self, info_name: str | None, args: list[str], *more: Any, **kwargs: Any) -> Any:
        _refuse_repeats(self, args)
        with _translating_errors():
            return super().make_context(info_name, args, *more, **kwargs)

    def invoke(self, ctx: Any) -> Any:
        with _translating_errors():
            return super().invoke(ctx)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        listed = {name for names in GROUPS.values() for name in names}
        for title, names in {**GROUPS, "More": sorted(self.commands.keys() - listed)}.items():
            if rows := [(name.ljust(9), self.commands[name].get_short_help_str(100)) for name in names]:
                with formatter.section(in_the_locale(title)):
                    formatter.write_dl(rows)


def _refuse_repeats(command: Any, words: list[str]) -> None:
    """Typer would keep an option's last value, so that ``--site a --site b`` would pass over a in silence."""
    while words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    context = typer.Context(command, resilient_parsing=True, **command.context_settings)
    *_, given = command.make_parser(context).parse_args(list(words))
    for option, times in Counter(given).items():
        if times > 1 and not (option.multiple or option.is_flag):
            raise UserError(f"--{max(option.opts, key=len).lstrip('-')} is given more than once, and takes one value.")


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if hasattr(error, "format_message"):  # Typer's own, on a wrong option
            message = in_the_locale(error.format_message())
            error.format_message = lambda: message
        raise


class _TranslatingFormatter(typer.Context.formatter_class):  # type: ignore[misc, valid-type]
    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        super().write_usage(prog, args, heading("Usage: "))


class _TranslatingContext(typer.Context):
    formatter_class = _TranslatingFormatter

    def get_help(self) -> str:
        command: Any = self.command
        for described in (command, *command.get_params(self), *getattr(command, "commands", {}).values()):
            if getattr(described, "help", None):
                described.help = "\n\n".join(map(_translated, paragraphs(described.help)))
        return super().get_help()


def _translate_frame(*, with_rich: bool) -> None:
    """Typer asks gettext for these words, but has no catalogue. Those of its Rich layout are constants."""
    vars(typer.core)["_"] = heading
    if with_rich:
        from typer import rich_utils

        class _Folding(rich_utils.OptionHighlighter):
            def highlight(self, text: Any) -> None:
                text.overflow = "fold"  # Chinese has no spaces to break at, and would be cut off
                super().highlight(text)

        words = vars(rich_utils)
        words |= {name: heading(words[name]) for name in _RICH_FRAME if name in words}
        words["highlighter"] = _Folding()


def _translate_help_when_shown(command: Any) -> None:
    command.context_class = _TranslatingContext
    for inner in getattr(command, "commands", {}).values():
        _translate_help_when_shown(inner)


def _translated(paragraph: str) -> str:
    label, _, command = paragraph.partition(": ")
    return f"{in_the_locale(label)}: {command}" if label == "Example" else in_the_locale(paragraph)


def paragraphs(help_text: str) -> list[str]:
    """Each is one message of the catalogue, however its lines are broken."""
    return [" ".join(paragraph.split()) for paragraph in help_text.split("\n\n")]


def build_app() -> typer.Typer:
    app = typer.Typer(cls=_ByJob, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        if hasattr(module, "app"):
            app.add_typer(module.app)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # JSON lines, whatever the locale
    translate_logs()
    app = build_app()
    if sys.argv[1:] in ([], ["--help"]):  # a plain list: importing Rich would double its time
        app.rich_markup_mode, app.info.context_settings = None, {"max_content_width": 120}
    try:
        app(prog_name="webclassify")
    except UserError as error:
        print(in_the_locale(f"Error: {error}"), file=sys.stderr)
        sys.exit(1)
    except MemoryError:
        sys.exit(in_the_locale("Error: There is not enough memory for this. If a file is large, split it."))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"webclassify {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Find, watch and classify Chinese web pages, into SQL."""
