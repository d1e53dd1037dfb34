"""A file, compressed or not, as text."""

import codecs
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from xopen import xopen

from spanlore.core.errors import SpanloreError

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_SAMPLE_BYTES = 1 << 20
_MOST_UNPACKED = 2 << 30


def suffix_of(path: Path) -> str:
    """The suffix that names the format, under any that names a compression."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).suffix.lower()


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    try:
        with xopen(path, "rb", threads=0) as raw:
            encoding = _encoding(raw.read(_SAMPLE_BYTES), path)
        with xopen(path, "rb", threads=0) as raw:
            yield io.TextIOWrapper(raw, encoding=encoding, newline=newline)
    except UnicodeError as error:
        raise SpanloreError("mixes text encodings. Save it as UTF-8.", str(path)) from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise SpanloreError(f"cannot be read: {reason}. Check the path and the file.", str(path)) from error


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    with open_text(path) as text:
        for number, line in enumerate(text, start=1):
            yield number, line.rstrip("\n")


@contextmanager
def opened_by_library(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except SpanloreError:
        raise
    except Exception as error:  # each library has its own kinds, and lets others through on a damaged file
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:120]
        raise SpanloreError(f"is damaged, or is not {kind} ({cause}). Save it again.", str(path)) from error


def check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED:
            raise SpanloreError("unpacks to more than 2 GB. Split it, or save it as text or CSV.", str(path))


def _encoding(sample: bytes, path: Path) -> str:
    try:  # valid UTF-8 is not up for a vote: charset-normalizer prefers Windows-1252 for some of it
        text, encoding = codecs.utf_8_decode(sample, "strict", len(sample) < _SAMPLE_BYTES)[0], "utf_8_sig"
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        match = from_bytes(sample, cp_isolation=["utf_16", "utf_32", "cp1252"]).best()
        text, encoding = str(match), match.encoding if match else ""
    if not encoding or "\0" in text:
        raise SpanloreError(
            "is binary, or in an encoding other than UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text.",
            str(path),
        )
    return encoding
