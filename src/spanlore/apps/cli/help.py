"""Help in sections: commands by job, and the options that most users need first."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

_MAIN_OPTIONS = "output dev drafts kb encoder start_from preset labels folds epochs config overwrite"
_COMMANDS = {
    "Find names, relations and records": "train extract evaluate",
    "Make tables and convert files": "facts convert",
    "Use your documents and term lists": "kb link",
    "Remove personal data": "redact",
    "Label and correct": "draft suggest teach check",
    "Start from a better base": "pretrain weak-corpus",
    "Go faster and deploy": "distill export serve",
}


class Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = {name: (name, command.get_short_help_str(200)) for name, command in self.commands.items()}
        _write_sections(formatter, rows, _COMMANDS, "Compare predictions")


class Training(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows = {parameter.name: parameter.get_help_record(ctx) for parameter in self.get_params(ctx)}
        _write_sections(formatter, rows, {"Arguments": "data", "Main options": _MAIN_OPTIONS}, "More options")


def _write_sections(formatter: Any, rows: dict[Any, Any], sections: dict[str, str], last: str) -> None:
    """The `last` section has the rows that no other names."""
    tables = {title: [rows.pop(name) for name in names.split()] for title, names in sections.items()}
    for title, table in (tables | {last: list(rows.values())}).items():
        with formatter.section(title):
            formatter.write_dl(table)
