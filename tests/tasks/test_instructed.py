"""How an instruction-tuned model is asked, and its answers applied. The answers are given here, to reach each case."""

import re
from collections import Counter

from pipeline.engines.types import Answer
from pipeline.model.locate import Model
from pipeline.records import Record
from pipeline.tasks.instructed import InstructedExtract

TASK = InstructedExtract(Model("any"), ask_all=False, seq_length=None)


def parse(steps, *texts):
    record = Record("", 0, "", language="en", steps=tuple(steps))
    state, (prompt,) = TASK.select(record)
    for turn, text in zip(prompt.turns, texts, strict=True):
        assert text in turn.sampling.choices or re.fullmatch(turn.sampling.pattern, text)
    return TASK.parse(record, state, [Answer(texts)], Counter())


def test_quotes_get_their_places_and_a_device_its_last_setting():
    steps = [
        "Heat the oven to 200°C.",
        "Melt the butter over low heat.",
        "Fill the pie. Bake it 30 minutes, until set.",
    ]
    time = parse(steps, ' "bake",', ' "pie",', ' "until set",', " oven")["measures"][2]
    assert [time[name]["text"] for name in ("action", "food", "until")] == ["Bake", "pie", "until set"]
    assert (steps[2][time["food"]["char_start"] :][:3], time["heat"], time["seconds_min"]) == ("pie", 0, 1800)


def test_only_words_of_the_step_can_be_said():
    _, (prompt,) = TASK.select(Record("", 0, "", language="en", steps=("Bake the pie 30 minutes.",)))
    action, food, *_ = (turn.sampling.pattern for turn in prompt.turns)
    assert re.fullmatch(food, ' "the pie",') and not re.fullmatch(food, ' "the cake",')
    assert re.fullmatch(action, " null,") and not re.fullmatch(action, ' "Bake the",')


def test_a_sign_starts_at_its_word_and_holds_no_action():
    _, (prompt,) = TASK.select(Record("", 0, "", language="en", steps=("Fry until browned, about 5 minutes.",)))
    action, _, until, _ = (turn.sampling.pattern for turn in prompt.turns)
    assert re.fullmatch(action, ' "Fry",') and not re.fullmatch(action, ' "browned",')
    assert re.fullmatch(until, ' "until browned",') and not re.fullmatch(until, ' "about",')


def test_a_helping_verb_is_an_action_only_where_there_is_no_other():
    def allowed(step, word):
        _, (prompt,) = TASK.select(Record("", 0, "", language="en", steps=(step,)))
        action = next(turn.sampling.pattern for turn in prompt.turns if turn.sampling.pattern)
        return bool(re.fullmatch(action, f' "{word}",'))

    step = "Add the rice and let it simmer for 5 minutes."
    assert [allowed(step, word) for word in ("Add", "let", "simmer")] == [False, False, True]
    assert allowed("Add the rice for the next 5 minutes.", "Add")


def test_a_wait_is_asked_no_device_and_takes_only_the_heat_given_for_it():
    row = parse(["Heat the oven to 200°C. Rest it at room temperature for 1 hour."], ' "Rest",', " null,")
    assert row["measures"][row["measures"][2]["heat"]]["level"] == "room"


def test_a_role_is_asked_only_where_the_rules_guess_and_no_answer_drops_a_figure():
    row = parse(["Zork the rice for 5 minutes."], " storage", ' "Zork",', " null,", " stove")
    assert [(m["role"], m["seconds_min"], m["action"]) for m in row["measures"]] == [("storage", 300, None)]


def test_a_change_by_an_amount_is_not_asked_about():
    assert TASK.select(Record("", 0, "", language="en", steps=("Lower the oven by 30 degrees.",)))[1] == []


def test_a_recipe_is_one_prompt_unless_it_is_long():
    def prompts(count):
        return TASK.select(Record("", 0, "", language="en", steps=("Bake the pie for 30 minutes.",) * count))[1]

    assert [len(prompts(count)) for count in (8, 25)] == [1, 3]
    assert sum(len(prompt.turns) for prompt in prompts(25)) == 25 * 3
