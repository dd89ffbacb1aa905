"""What a line of a written recipe is: a heading, a stated time, an ingredient, or a sentence of the method."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal

Section = Literal["method", "ingredients", "other"]

_METHOD = (
    r"(?:(?:the|recipe|cooking|baking|preparation|step.by.step) )?(?:method|directions?|instructions?|steps|procedure)"
    r"|preparations?|step.by.step|(?:here.s )?how to (?:make|cook|prepare|bake|do)\b.{0,50}"
    r"|(?:here.s )?what (?:to|you) do|let.s (?:get (?:started|cooking)|cook)"
    r"|zubereitung(?:sschritte)?|anleitung(?:en)?|anweisungen|arbeitsschritte|(?:und )?so (?:geht.?s|wird.?s gemacht)"
    r"|bereiding(?:swijze)?|werkwijze|instructies|zo maak je (?:het|.{1,40})|aan de slag"
    r"|pr[ée]paration(?: de la recette)?|(?:les )?[ée]tapes(?: de (?:la )?(?:préparation|recette))?|réalisation"
    r"|(?:modo de )?(?:preparaci[óo]n|elaboraci[óo]n)|instrucciones|procedimiento|pasos(?: a seguir)?|paso a paso"
    r"|c[óo]mo (?:hacer|preparar|fazer|se hace)\b.{0,50}|modo de (?:preparo|fazer|preparação)|prepar(?:o|ação)"
    r"|instruções|preparazione|procedimento|istruzioni|come (?:preparare|fare)\b.{0,50}|mod de preparare"
    r"|fremgangsm[åa][dt]e|instruktioner|(?:gör så här|så här gör du|slik gjør du|sådan gør du)|tillagning|tilberedning"
    r"|(?:spos[óo]b )?przygotowani[ea]|wykonanie|postup(?: přípravy)?|p[řr]íprava|priprema|elkészítés[e]?"
    r"|(?:valmistus)?ohje(?:et)?|valmistus|(?:nasıl )?yap[ıi]l[ıi](?:ş[ıi]|r)|haz[ıi]rlan[ıi]ş[ıi]"
    r"|cara (?:membuat|memasak)|langkah(?:-langkah)?|cách (?:làm|nấu)|εκτέλεση|οδηγίες"
    r"|(?:способ |пошаговое )?приготовлени[ея]|приготування|инструкци[яи]|метод|作り方|手順|做法|作法|步[骤驟]|操作"
    r"|만드는 ?(?:법|방법)|조리 ?(?:법|방법|순서)|طريقة (?:التحضير|العمل)|(?:बनाने की )?विधि|(?:אופן ה|הוראות )הכנה"
    r"|วิธีทำ"
)
_INGREDIENTS = (
    r"(?:the |recipe |main |les )?ingr[ée]di[eë]n(?:ts?|tes|ti|te|ten|ser|ce)|(?:what )?you(?:.ll| will)? need|zutaten"
    r"|benodigdheden|składniki|suroviny|hozzávalók|ainekset|malzemeler|bahan(?:-bahan)?|nguyên liệu|sastojci|υλικά"
    r"|ингредиенты|інгредієнти|材料|食材|用料|原料|재료|المكونات|المقادير|सामग्री|מצרכים|ส่วนผสม"
)
_OTHER = (
    r"(?:(?:recipe|cook.s|chef.s|top|expert) )?(?:not[ae]s?|tips?)(?: (?:and|&|for) .{1,50})?|variations?|equipment"
    r"|tools|nutrition(?:al)?(?: \w+){0,2}|(?:\d+ )?(?:comments?|reviews?)|leave a (?:reply|comment|review)|sources?"
    r"|tags|related(?: \w+)?|(?:more|similar|other|recent) recipes.{0,40}|you (?:may|might) also.{0,30}"
    r"|share(?: this.{0,20})?|about the author|video|faqs?|did you (?:make|try) this.{0,30}|description|credits?"
    r"|(?:how to store|storage|storing)(?: (?:and|&) \w+| \w{4,12}s)?|leftovers|substitutions?"
    r"|contribut(?:ion|ors?)|based on|history|background|links|photos|images|aufbewahrung|quellen?|conservation"
    r"|references|see also|tipps?|notizen|hinweise?|nährwerte|kommentare|astuces?|conseils?|commentaires|consejos?"
    r"|sugerencias?|comentarios|dicas?|consigli|opmerkingen|notities|näringsvärde|næringsindhold|uwag[ai]|poznámky"
    r"|примечани[ея]|советы?"
)
_SWITCHES = r"(?: *(?:[\d./½]++ ?[x×]|us|customary|metric|imperial))+"  # the buttons beside a page's heading
_AFTER = rf"(?: ?[(（].{{0,40}}[)）]| (?:for|für|pour|para|per|voor|na|на) .{{1,30}}|{_SWITCHES})?"
_SECTION = re.compile(
    rf"[\W\d_]{{0,6}}(?:(?P<method>{_METHOD})|(?P<ingredients>(?:{_INGREDIENTS}){_AFTER})|(?P<other>{_OTHER}))[\W_]*",
    re.IGNORECASE,
)
_STEP = r"(?:step|schritt|[ée]tape|paso|passo|stap|steg|trin|krok|шаг)"
_STEP_NUMBER = re.compile(rf"(?:{_STEP} ?#?)?\d{{1,2}}(?: ?(?:/|of) ?\d{{1,2}})?\W{{0,2}}", re.IGNORECASE)
_STEP_START = re.compile(rf"{_STEP} ?\d|\d{{1,2}}[.)] ", re.IGNORECASE)
_TIME_UNIT = r"(?:h|hrs?|hours?|m|mn|mins?|minut\w*|sec\w*|days?|std|stunden?|heures?|horas?|or[ae]|uur)\b"
_AMOUNT = r"[\d¼½¾⅓⅔⅛]"
_KITCHEN_UNIT = re.compile(
    rf"{_AMOUNT} ?(?:k?g|gr|grams?|[mcd]?l|oz|ounces?|lbs?|pounds?|cups?|c|t(?:b|bl)?sp?|t(?:ea|able)spoons?|cloves?"
    r"|el|tl|msk|tsk|spsk|ss|cuill\w+|cucha\w+|colher\w*|xícaras?|tazas?|łyż\w+|г|гр|мл|ст|γρ)\b",
    re.IGNORECASE,
)
_NO_INGREDIENT = re.compile(
    rf"[\d¼½¾ ./–-]++(?:{_TIME_UNIT}|°|degrees|[x×] ?\d+ ?min)|\d+[.):、．](?!\d)", re.IGNORECASE
)
_VERBS = (
    "pre-?heat|heat|mix|add|stir|bake|cook|boil|simmer|put|place|pour|let|combine|whisk|beat|fry|roast"
    "|bring|melt|rub|soak|chill|sift|blend|grease|cut|chop"
)
_ORDER = re.compile(rf"(?:\d+ )?(?:{_VERBS})\b(?! time)", re.IGNORECASE)
_COOKING = re.compile(
    r"\d ?°|\b(?:pre-?heat|oven|bake[ds]?\b|boil(?!er)|simmer|stir|whisk|saut[ée]|fry|roast|knead|marinate|saucepan"
    r"|skillet|chop\b|dough|batter\b|butter\b|flour\b|sugar\b|salt\b|onion|garlic|steep\b|grill|cook\b|refrigerate"
    r"|serve\b|eggs?\b|ofen|backen|kochen|braten|rühren|salz|cuire|cuisson|mélang|enfourn|beurre|horn[oe]|cocin"
    r"|hervir|mezcl|forno|cuoc|mescol|cozinh|mistur|kook|bakken|roer|ugn|ovn|piecz|gotuj|варит|духовк|жарит)",
    re.IGNORECASE,
)
# A cook's verb where an order starts, and not as in `an oven takes long to preheat`.
_ORDER_WITHIN = re.compile(
    rf"(?:^\W*|[.,:;)] |\b(?:and|then|now) )(?:{_VERBS}|cover|season|serve|toss|drain|spread|slice|wash|peel|remove"
    r"|transfer|knead|roll|grill|saut[ée]|steam|marinate|sprinkle|shake|warm|brush|fold|take|set|arrange)\b",
    re.IGNORECASE,
)
_ENGLISH = re.compile(r"\b(?:the|and|your?|with)\b", re.IGNORECASE)
_END = re.compile(r"[.!?。！？…।؟][\"'”’)\]*_»]*$")


def section_of(line: str) -> Section | None:
    """The part of a recipe that this line is the heading of."""
    match = _SECTION.fullmatch(unicodedata.normalize("NFC", line)) if len(line) <= 80 else None
    return match.lastgroup if match else None  # type: ignore[return-value]


def is_step_number(line: str) -> bool:
    return _STEP_NUMBER.fullmatch(line) is not None


def starts_step(line: str) -> bool:
    return _STEP_START.match(line) is not None


def is_subheading(line: str) -> bool:
    """`For the sauce:`. With a figure in it, or at any length, it may be an instruction."""
    return line.endswith((":", "：")) and len(line.split()) <= 5 and not any(map(str.isdigit, line))


def ends_sentence(line: str) -> bool:
    return _END.search(line[-6:]) is not None


def is_sentence(line: str) -> bool:
    return not is_ingredient(line) and (
        len(line) > 100 or (ends_sentence(line) and (len(line) > 25 or line[0].isalpha()))
    )


def is_order(line: str) -> bool:
    """Whether it starts with a cook's verb, as a step with no full stop does."""
    return _ORDER.match(line) is not None and not line.istitle()


def is_ingredient(line: str) -> bool:
    """Whether it starts with an amount of something."""
    if is_order(line) or (ends_sentence(line) and re.match(r"\d+ [A-ZÀ-Ý][a-zà-ÿ]+ [a-zà-ÿ]", line)):
        return False  # a step, numbered without a dot
    return len(line) <= 150 and bool(re.match(rf"{_AMOUNT}.*[^\W\d]", line)) and not _NO_INGREDIENT.match(line)


def is_measured(line: str) -> bool:
    """Whether it is an ingredient with a kitchen's unit, which little but a recipe has."""
    return len(line) <= 100 and not starts_step(line) and _KITCHEN_UNIT.search(line) is not None


def names_food(heading: str) -> bool:
    """`Ingredients` does. `What you need` may as well head planks and screws."""
    return section_of(heading) == "ingredients" and not re.search("need|benodigd", heading, re.IGNORECASE)


def tells_to_cook(steps: Sequence[str]) -> bool:
    """As against an article or a shop that speaks of food. Orders are known in English only."""
    return is_cooking(steps) and (any(map(_ORDER_WITHIN.search, steps)) or not any(map(_ENGLISH.search, steps)))


def is_cooking(steps: Iterable[str]) -> bool:
    """Tells a method from the directions to a shop, or the steps of an installation."""
    return len({word.lower() for step in steps for word in _COOKING.findall(step)}) >= 2
