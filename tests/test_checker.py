"""The checker itself, on exercises declared as a teacher would declare them."""

import numpy as np
import pytest

import gdcourse as gd
from gdcourse.practice import behaviour
from gdcourse.practice.lesson import LESSONS


@pytest.fixture
def homework():
    lesson = gd.Lesson("test homework")
    rng = np.random.default_rng(0)

    @lesson.exercise(
        cases=[(np.array([[1.0, 2.0]] * 3),), (rng.normal(size=(5, 3)),), (np.array([[1], [2]]),)],
        hints=["First hint.", "Second hint."],
        mistakes={"That is the largest.": {".mean": ".max"}},
        variants={"Trimmed.": lambda X: np.median(X, axis=0)},
    )
    def column_means(X: np.ndarray) -> np.ndarray:
        """Down the rows."""
        return X.mean(axis=0)

    lesson.rule(gd.momentum, name="heavy_ball", hints=["Keep v."], settings=[{"beta": 0.5}])
    lesson.question("pick_b", answer="b", why="Because.", wrong={"a": "Not a."}, hints=["b."])
    lesson.question("a_third", answer=1 / 3, why="So.", wrong={3: "Upside down."}, hints=["1/3."])
    yield lesson
    del LESSONS["test homework"]


def test_an_exercises_own_account_of_an_error_comes_before_the_common_one(homework):
    @homework.exercise(
        cases=[(np.array([1.0, -2.0]),)],
        hints=["abs."],
        errors={"truth value of an array": "Mine."},
    )
    def sizes(x):
        return abs(x)

    assert gd.exercise("sizes").check(lambda x: x if x > 0 else -x).message == "Mine."


TABLE = np.ones((2, 7))


def test_reading_the_notebooks_own_data_is_named(homework):
    check = gd.exercise("column_means").check
    assert "notebook's own `TABLE`" in check(lambda X: TABLE.mean(axis=0)).message
    assert "notebook's own `TABLE`" in check(lambda X: (lambda: TABLE[0])()).message
    assert "notebook's own" not in check(lambda X: X.TABLE).message
    assert "`w**2`" in check(lambda X: X ^ 0.5).message


def test_one_misshapen_part_and_a_whole_run_are_named_and_kept_out_of_figures():
    backward = gd.exercise("backward_pass")

    def last_as_a_row(X, H, W2, dZ):
        *others, db2 = backward.answer(X, H, W2, dZ)
        return *others, db2[None]

    assert "Part 4 of your 4 has shape (1, " in backward.check(last_as_a_row).message
    assert backward.or_solution(last_as_a_row) is backward.answer
    a_run = gd.exercise("best_of").check(lambda f, starts, *_: gd.descend(f, starts[0]))
    assert "whole run" in a_run.message


def test_a_rounded_number_is_recognised():
    assert "more digits" in gd.exercise("line_loss_by_hand").check(0.8).message
    assert "√B" in gd.exercise("same_floor_rate").check(0.057).message
    assert "Square both sides" in gd.exercise("calm_rate").check(0.016).message


def test_a_mended_answer_is_told_to_run_the_figures_again(homework):
    exercise = gd.exercise("column_means")
    assert "below again" not in exercise.check(exercise.answer).message
    exercise.or_solution(lambda X: X.max(axis=0))
    assert "below again" in exercise.check(exercise.answer).message
    exercise.or_solution(exercise.answer)
    assert "below again" not in exercise.check(exercise.answer).message


def centred_in_place(X):
    means = X.mean(axis=0)
    X[:] = 0
    return means


def into_integers(X):
    means = np.zeros_like(X[0])
    means[:] = X.mean(axis=0)
    return means


@pytest.mark.parametrize(
    ("answer", "phrase"),
    [
        (lambda X: X.max(axis=0), "That is the largest."),
        (lambda X: -X.mean(axis=0), "wrong sign"),
        (lambda X: X.mean(axis=0) / 2, "0.5 times"),
        (lambda X: X.sum(axis=0), "a sum where a mean is needed"),
        (lambda X: X.sum(axis=0) / X.shape[1], "the columns, in place of the rows"),
        (lambda X: X.mean(), "is one number, where shape (2,)"),
        (lambda X: X.mean(axis=0) + np.zeros((2, 1)), "(n,) and (n, 1)"),
        (lambda X: X if X > 0 else 0, "need single numbers"),
        (lambda X: X.mean(axis=0) / 0, "not finite"),
        (lambda X: print(X.mean(axis=0)), "prints but returns None"),
        (lambda X: X.sort(), "returned None"),
        (centred_in_place, "changes its input `X`"),
        (into_integers, "array of integers"),
        (lambda X: X.mean(axis=0) + [0, 1e-4, 0][: X.shape[1]], "first part at index 1: 2.0001"),
        (lambda X: "<b>", "yours:    '<b>'"),
        (lambda X: {"a": 1}, "not a mistake that the checker knows"),
        (lambda X: [X, 1], "not a mistake that the checker knows"),
        (lambda X, more: X, "The first line should be: def column_means(X):"),
        (np.ones(2), "the function itself"),
    ],
)
def test_mistakes_that_apply_anywhere(homework, answer, phrase):
    feedback = gd.exercise("column_means").check(answer)
    assert feedback.status == "not yet" and not feedback and phrase in str(feedback)
    assert "'<b>'" not in feedback._repr_html_()


def test_right_answers_and_variants_pass(homework):
    exercise = gd.exercise("column_means")
    assert exercise.check(lambda X: [sum(column) / len(X) for column in X.T]).passed
    variant = exercise.check(lambda X: np.quantile(X, 0.5, axis=0))
    assert variant.passed and "valid variant. Trimmed." in str(variant)


def test_every_kind_of_blank_is_not_attempted(homework):
    def empty(X):
        pass

    def documented(X):
        """To do."""

    def raising(X):
        raise NotImplementedError

    def half_filled(X):
        total = ...
        return total / len(X)

    exercise = gd.exercise("column_means")
    for stub in (empty, documented, raising, half_filled, lambda X: ..., ...):
        assert exercise.check(stub).status == "not attempted"
    assert exercise.or_solution(empty) is exercise.answer


def test_only_an_attempt_that_gives_usable_results_goes_into_later_cells(homework):
    exercise = gd.exercise("column_means")
    assert exercise.or_solution(into_integers) is into_integers
    for useless in (lambda X: X[7], lambda X: print(X), lambda X: X.mean()):
        assert exercise.or_solution(useless) is exercise.answer


def test_an_exception_points_at_the_students_line(homework):
    def mine(X):
        wrong_axis = np.mean(X, axis=7)
        return wrong_axis

    message = str(gd.exercise("column_means").check(mine))
    assert "in mine:\n    wrong_axis = np.mean(X, axis=7)\nAxisError" in message


def test_an_endless_loop_is_stopped_even_if_it_prints_and_catches(homework, monkeypatch, capsys):
    def mine(X):
        while True:
            try:
                print(X[0, 0])
            except Exception:
                continue

    exercise = gd.exercise("column_means")
    with monkeypatch.context() as patch:
        patch.setattr(behaviour, "SECONDS", 0.1)
        assert "does not finish" in str(exercise.check(mine))
    assert exercise.check(exercise.answer).passed and not capsys.readouterr().out


def heavy_ball(sign=1, forget=False, late=False, factor=1):
    def rule(w, steps, b=0.9):
        v = np.zeros_like(w)
        for f, rate in steps:
            v = f.gradient(w) + (0 if forget else b * v)
            before = np.copy(w)
            w -= sign * factor * rate * v
            yield before if late else w

    return rule


def returning(w, steps, beta=0.9):
    for f, rate in steps:
        return w - rate * f.gradient(w)


def yielding_once(w, steps, beta=0.9):
    for f, rate in steps:
        w = w - rate * f.gradient(w)
    yield w


@pytest.mark.parametrize(
    ("rule", "phrase"),
    [
        (heavy_ball(), "passed"),
        (heavy_ball(sign=-1), "climbs"),
        (heavy_ball(forget=True), "forgets"),
        (heavy_ball(late=True), "one step late"),
        (heavy_ball(factor=2), "multiplied by 2"),
        (returning, "returned instead of yielding"),
        (yielding_once, "belongs inside its loop"),
        (gd.nesterov, "first part at step 2"),
    ],
)
def test_mistakes_that_apply_to_any_rule(homework, rule, phrase):
    assert phrase in str(gd.exercise("heavy_ball").check(rule))


def test_questions(homework):
    choice, number = gd.exercise("pick_b"), gd.exercise("a_third")
    assert choice.check(" B.").passed and number.check(0.333).passed
    assert "Not a." in str(choice.check("a")) and '"a", "b"' in str(choice.check(7))
    assert "Upside down." in str(number.check(3)) and "one number" in str(number.check("x"))
    assert not number.check(float("nan")) and not number.check(0.3)


def test_hints_come_one_at_a_time_and_the_solution_only_on_request(homework):
    exercise = gd.exercise("column_means")
    assert "X.mean" not in str(exercise.check(lambda X: X[0])) + repr(exercise)
    assert "Second" not in str(exercise.hint())
    assert "Second" in str(exercise.hint()) and "2 of 2" in str(exercise.hint())
    assert exercise.solution().evidence == "def column_means(X):\n    return X.mean(axis=0)"


def test_the_summary_follows_the_last_check(homework):
    gd.exercise("pick_b").check("b")
    gd.exercise("a_third").check(3)
    summary = gd.summary("test homework")
    assert [row[2] for row in summary.rows] == ["not attempted"] * 2 + ["passed", "not yet"]
    assert "1 of 4 passed" in str(summary)


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(ValueError, match='Did you mean "sgd_step"'):
        gd.exercise("sgd-step")


def test_a_right_path_that_wastes_evaluations_is_told_so():
    def wasteful(w, steps, share=0.1):
        for f, rate in steps:
            g = f.gradient(w)
            while f.loss(w - rate * g) > f.loss(w) - share * rate * (g @ g):
                rate /= 2
            w = w - rate * g
            yield w

    exercise = gd.exercise("backtracking")
    feedback = exercise.check(wasteful)
    assert feedback.passed and "evaluations where" in str(feedback) and "once" not in str(feedback)
    assert "evaluations where" not in str(exercise.check(exercise.answer))


def test_a_list_that_passes_for_an_array_serves_as_one():
    exercise = gd.exercise("tilted_gradient")
    gradient = exercise.or_solution(lambda w: [2 * (w[0] - 1) + w[1], 4 * w[1] + w[0]])
    assert (0.5 * gradient(np.ones(2))).tolist() == [0.5, 2.5]


def test_a_rule_that_blows_up_is_told_at_which_step():
    def dividing(w, steps, eps=0):
        for t, (f, rate) in enumerate(steps):
            yield (w := w - rate * f.gradient(w) / t)

    assert "Step 1 gave nan, inf" in str(gd.exercise("adagrad").check(dividing))
