"""A language's whole numbers in words, in all their genders and cases, from Unicode's CLDR."""

# Above 99 the round ones are enough: `numbers.py` joins the rest from their parts.
_NUMBERS = (*range(100), *range(100, 500, 5), *range(500, 1001, 100))


def numerals(code: str) -> list[tuple[int, str]]:
    from unicode_rbnf import RbnfEngine  # it takes 50 ms, which a command that reads no recipe need not wait

    engine = RbnfEngine.for_language(code)
    spelt = {n: sorted(set(engine.format_number(n).text_by_ruleset.values())) for n in _NUMBERS}
    forms = [(n, text) for n, texts in spelt.items() for text in texts]
    forms += [(n, text.replace(" ", "")) for n, text in forms if n < 100 and text.count(" ") == 1]  # "oniki"
    ones = {one[:3] for one in spelt[1] if len(one) > 2}
    hundreds = [(n, text) for n, text in forms if 100 < n < 200]  # "einhundertzehn" is also "hundertzehn"
    return forms + [(n, text[len(one) :]) for n, text in hundreds for one in ones if text.startswith(one)]
