"""Units, currencies and words such as "million": their symbols, and their names from Babel."""

import re
from collections import defaultdict
from functools import cache

from spanlore.text.values.languages import Languages, word_key

# A lone "C" or "F" is more often a temperature without its ring than a charge, and "pm" a time of day: none is here.
_SYMBOL = re.compile(
    r"""[nµmcdk]?(?:g|m[²³]?|L|s|mol|M|bar|Da|Gy|Sv|Eq|cal|Ah) | [nµmkMG]?(?:Hz|Pa|W|Wh|V|J|eV|Bq|IU|U|Ω)
      | p[gM] | pmol | [nµmk]A
      | [kMGT]B | h | min | K | °[CF] | % | ‰ | ppm | ppb | rpm | psi | atm | mmHg | hPa | Torr | ha | mph""",
    re.VERBOSE,
)
_SPELLINGS = {"mcg": "µg", "ug": "µg", "uL": "µL", "uM": "µM", "um": "µm", "℃": "°C", "℉": "°F", "hr": "h"}
# Babel's name of a unit, and ours, which pint knows.
_NAMED = {name: name for name in ("year", "month", "week", "day", "mile", "foot", "inch", "yard", "acre")} | {
    **{"hour": "h", "minute": "min", "second": "s", "percent": "%", "celsius": "°C", "fahrenheit": "°F"},
    **{"microgram": "µg", "milligram": "mg", "gram": "g", "kilogram": "kg", "tonne": "t", "pound": "lb"},
    **{"nanometer": "nm", "micrometer": "µm", "millimeter": "mm", "centimeter": "cm", "meter": "m"},
    **{
        "kilometer": "km",
        "square-meter": "m²",
        "square-kilometer": "km²",
        "cubic-meter": "m³",
        "hectare": "ha",
    },
    **{"milliliter": "mL", "deciliter": "dL", "liter": "L", "ounce": "oz", "volt": "V", "ampere": "A"},
    **{"watt": "W", "kilowatt": "kW", "megawatt": "MW", "kilowatt-hour": "kWh"},
}
_ENGLISH_UNITS = {"year old": "year", "years old": "year", "month old": "month", "months old": "month"}
_ENGLISH_UNITS |= {
    "week old": "week",
    "weeks old": "week",
    "day old": "day",
    "days old": "day",
    "per cent": "%",
}
_ENGLISH_UNITS |= {"hrs": "h", "mins": "min", "lbs": "lb", "d": "day", "unit": "U", "units": "U"}
_SIGNS = {
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₩": "KRW",
    "₪": "ILS",
    "₽": "RUB",
    "₺": "TRY",
    "zł": "PLN",
    "円": "JPY",
}
_SIGNS |= {"US$": "USD", "A$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD", "HK$": "HKD", "R$": "BRL"}
_SIGNS |= {"$": "$", "¥": "¥", "kr": "kr"}  # each of several countries, so it stays as it is written
# Those that are hardly ever a word or an abbreviation, as ALL, AMD, CUP and TOP are.
_CODES = """USD EUR GBP JPY CNY CHF CAD AUD NZD HKD SGD INR KRW SEK NOK DKK PLN CZK HUF RON RUB UAH TRY ILS AED SAR ZAR
    NGN KES EGP BRL MXN ARS CLP IDR MYR THB VND TWD PKR""".split()  # noqa: SIM905
_POWERS = range(3, 13)
_PER = re.compile(r" ?/ ?| per ")


def units_named(written: str, languages: Languages) -> set[str]:
    """Of "mg", "milligrams" or "mg/kg per day"."""
    parts = [_simple_units(part, languages) for part in _PER.split(written)]
    if len(parts) == 1:
        return parts[0]
    return {"/".join(min(part) for part in parts)} if all(len(part) == 1 for part in parts) else set()


def currency_of_sign(written: str) -> str | None:
    return written if written in _CODES else _SIGNS.get(written.replace(" ", ""))


def currencies_named(written: str, languages: Languages) -> set[str]:
    sign = currency_of_sign(written)
    return {sign} if sign else languages.meanings(written, _currency_names)


def powers_named(written: str, languages: Languages) -> set[int]:
    """Of ten. The "billion" of English is not that of French."""
    return languages.meanings(written, _power_names)


def symbol_of(written: str) -> str | None:
    symbol = re.sub(r"(?<=m) ?([23])$", lambda power: "²³"[int(power[1]) - 2], written)
    symbol = re.sub(r"^([nµumcd]?)l$", r"\1L", symbol.replace("μ", "µ")).replace("º", "°").replace("° ", "°")
    symbol = _SPELLINGS.get(symbol, symbol)
    return symbol if _SYMBOL.fullmatch(symbol) else None


def _simple_units(written: str, languages: Languages) -> set[str]:
    symbol = symbol_of(written)
    return {symbol} if symbol else languages.meanings(re.sub(r" ?- ?", " ", written), _unit_names)


@cache
def _unit_names(language: str) -> dict[str, set[str]]:
    from babel.units import format_unit

    names: dict[str, set[str]] = defaultdict(set)
    for code in (language, "en_GB") if language == "en" else (language,):
        for unit, ours in _NAMED.items():
            for length in ("long", "short"):
                for count in (1, 2, 5):
                    name = format_unit(count, unit, length, locale=code).replace(str(count), "", 1)
                    names[word_key(name.replace("-", " "))].add(ours)
    # Case tells symbols apart, and a name has none.
    names = {
        name: units
        for name, units in names.items()
        if not symbol_of(name) and not re.fullmatch("[a-z]|[km]wh?", name)
    }
    return names | {name: {unit} for name, unit in _ENGLISH_UNITS.items() if language == "en"}


@cache
def _currency_names(language: str) -> dict[str, set[str]]:
    from babel.numbers import get_currency_name

    names: dict[str, set[str]] = defaultdict(set)
    for code in _CODES:
        for count in (1, 2, 5):
            names[word_key(get_currency_name(code, count, language))].add(code)
    english = {"dollar": {"$"}, "dollars": {"$"}, "pound": {"GBP"}, "pounds": {"GBP"}, "yen": {"JPY"}}
    return dict(names) | (english if language == "en" else {})


@cache
def _power_names(language: str) -> dict[str, set[int]]:
    from babel.numbers import format_compact_decimal

    names = defaultdict(set)
    for power in _POWERS:
        for length in ("long", "short"):
            for count in (1, 2, 5):
                written = format_compact_decimal(count * 10**power, format_type=length, locale=language)
                if found := re.fullmatch(rf"{count}\s?(\D+)", written):
                    names[word_key(found[1])].add(power)
    return dict(names) | ({"bn": {9}, "mn": {6}} if language == "en" else {})
