"""The findings of the forecast's chapter, held against its published table."""

import pandas as pd
import pytest
from books import golden

from biaseq.book.loading import load_section
from biaseq.forecast import trust


@pytest.fixture(scope="module")
def rows():
    rows = golden("forecast").query("origin != 'not run'")
    outcome = rows["observed_worst_group"]
    return rows.astype(dict.fromkeys(["measured", "unseen", "trusted", "trusted_in_test"], bool)).assign(
        error=(rows["forecast_worst_group"] - outcome).abs(),
        covered=outcome.between(rows["forecast_worst_group_low"], rows["forecast_worst_group_high"]),
    )


def errors_of(rows, *answers):
    return rows[list(answers)].sub(rows["observed_worst_group"], axis=0).abs()


def test_the_package_trusts_the_forecasts_of_just_those_models_that_passed_which_is_none(rows):
    forecasts = rows.query("unseen and not measured")
    # The models fail whether or not the pilots for a new mix count as forecasts.
    for tested in (forecasts, forecasts.query("question != 'new mix'")):
        covered = tested.groupby("architecture")["covered"].mean()
        assert tuple(covered.index[covered >= 0.9]) == trust.PASSED == ()
    assert not rows.query("not measured")["trusted"].any()


def test_the_theory_comes_close_for_the_linear_model_far_more_often_than_for_the_mlp(rows):
    mixes = rows.query("question == 'new mix' and not measured")
    errors = errors_of(mixes, "correction_none", "paper_formula").sub(mixes["luck"], axis=0)
    means = errors.groupby([mixes["architecture"], mixes["dataset"]]).mean()
    close = (means["correction_none"] <= 0.03).groupby("architecture").mean()
    assert close["linear"] > 2 / 3 and close["mlp"] < 1 / 3
    assert means.loc[("mlp", "colored_mnist"), "correction_none"] > 0.2
    assert (means["correction_none"] < means["paper_formula"])["linear"].mean() > 2 / 3
    assert 0.4 < (means["correction_none"] > means["paper_formula"])["mlp"].mean() < 0.6
    raw = errors_of(mixes, "correction_none")["correction_none"].groupby(mixes["architecture"]).mean()
    assert raw[["linear", "mlp"]].tolist() == pytest.approx([0.04, 0.08], abs=0.01)


def test_a_measurement_errs_about_as_much_as_one_real_run_and_a_forecast_more(rows):
    excess = rows["error"] - rows["one_run_error"]
    assert abs(excess[rows["measured"]].mean()) < 0.005
    assert (excess.groupby(rows["question"]).mean().drop("new mix") > 0.01).all()
    costs = rows.groupby("question")[["row_share", "time_share"]].median()
    assert costs.index[costs["row_share"] < 1].tolist() == ["four times the rows"]
    assert (costs["time_share"] >= 1).all()


def test_the_linear_models_misses_are_mostly_outcomes_of_zero(rows):
    tested = rows.query("unseen and (measured or question != 'new mix')")
    covered = tested.query("measured").groupby("architecture")["covered"].mean()
    assert covered.index[covered < 0.9].tolist() == ["linear"]
    misses = tested.query("not covered")
    at_zero = (misses["observed_worst_group"] == 0).groupby([misses["measured"], misses["architecture"]])
    assert at_zero.mean()[True].eq(1).all()
    assert at_zero.mean()[False, "linear"] > 1 / 2 and at_zero.mean()[False, "mlp"] == 0


def test_no_trusted_answer_is_off_by_eight_points_but_most_unseen_ones_are_near_zero(rows):
    assert rows.query("trusted_in_test")["error"].max() <= 0.08
    tested = rows.query("unseen and (measured or question != 'new mix')").groupby("trusted_in_test")
    assert tested["observed_worst_group"].median()[True] < 0.1
    assert tested["covered"].mean()[True] < tested["covered"].mean()[False]


def test_the_forecast_beats_the_nearest_pilot_only_when_the_rare_groups_grow(rows):
    beyond = rows.query("question != 'new mix'")
    errors = errors_of(beyond, "power_law", "regression", "nearest_run").sub(beyond["error"], axis=0)
    for (_, question), gain in errors.groupby([beyond["unseen"], beyond["question"]]).mean().iterrows():
        assert gain["power_law"] > 0 and gain["regression"] > 0
        assert (gain["nearest_run"] > 0.005) == (question == "four times the rare groups")


def test_both_whole_networks_lie_below_their_forecasts_though_two_seeds_of_one_lie_inside():
    chapter = load_section("forecast")
    forecasts = chapter.results(chapter.namespace["promised"], ["interval"], key="side").set_index("side")
    full_size = load_section("baselines").namespace["networks"].points["waterbirds", "erm"]
    for side, network in {64: chapter.namespace["small_network"], 224: full_size}.items():
        runs = (chapter.store.run(network.spec(seed)) for seed in network.seeds)
        outcomes = pd.Series([run.worst_group(epoch="last") for run in runs])
        low, high = forecasts.loc[side, "interval"]
        assert outcomes.mean() < low and outcomes.between(low, high).sum() == {64: 0, 224: 2}[side]
