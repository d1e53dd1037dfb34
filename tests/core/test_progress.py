import sys

from spanlore.core.progress import Progress


def shown(capsys, **options):
    with Progress("Reading", total=3, **options) as progress:
        progress.say("A [b]note[/b]")
        progress.advance(count=2)
    return capsys.readouterr().err


def test_a_log_gets_plain_lines(capsys):
    assert shown(capsys).startswith("A [b]note[/b]\nReading 2/3  ")


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    text = shown(capsys)
    assert all(part in text for part in ("A [b]note[/b]", "━", "2/3"))


def test_nothing_is_shown_unless_wanted(capsys):
    assert shown(capsys, show=False) == ""
