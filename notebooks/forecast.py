# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Forecasting the worst group
#
# The paper's section 5 promises that a model's worst group can be predicted from measurements of the data, before the expensive training. It gives no way to do so. Can it be done?
#
# **We found no forecast of the worst group that can be trusted, so train the mix if your rows allow it.** A theory that trains nothing errs by about four points for a linear model, and by about twice that for an MLP. Correcting it with small trainings gives intervals that missed too often on new datasets. Both of our forecasts of a whole network missed, though each network had only one epoch of training, and one of the misses is due to a single seed.

# %% tags=["parameters"]
profile = "laptop"  # smoke, laptop or paper
datasets = ["colored_mnist", "adult", "waterbirds_redrawn", "celeba_subset", "hatexplain", "bank", "credit", "dutch"]  # fmt: skip
unseen = ["compas", "law_school", "oulad", "pacs", "civilcomments_sample"]  # run after the rules were fixed
also_measured = ["colored_mnist", "adult", "bank", "credit", "dutch"]  # as are all the unseen ones
architectures = ["linear", "mlp"]
alphas = [0.3, 0.6, 0.8, 0.9]
mixes = [[60, 10, 3, 27], [45, 45, 5, 5], [20, 3, 7, 70], [44, 41, 12, 3]]  # of (y, a): 00, 01, 10, 11
tables_to_grow = ["adult", "bank", "credit", "dutch"]  # on which the advice is followed
resolutions = [64, 224]  # of the frozen features from which the whole ResNet-50 is forecast
most_rows = 2400  # of a training set; a small group can allow fewer
seeds = [42, 123, 456]
train = True  # False only shows what is stored
results = None  # your results folder
study = None  # the name of one study, to compute that alone

# %% [markdown]
# ## Three ways to answer
#
# A *group* is the rows that share a class and an attribute value, and a *mix* is the four groups' shares of the training rows. We want the worst group's accuracy after plain training on some mix. No answer may look at a test row.
#
# 1. **The theory alone** trains nothing, and so it is what the paper promises. From each group's means and variances, [the exact theory](folding.ipynb) gives a linear model's four accuracies.
# 2. **A forecast** corrects the theory with five *pilots*, which are trainings on samples of the rows at hand. On the probit scale, it fits each group's accuracy to the theory's value and to the logarithm of the rows.
# 3. **A measurement** trains the mix three times, and scores it on the validation rows. That is possible only if every group has enough rows.
#
# We ask about *a new mix* of the rows at hand, about *four times the rows* of every group, and about *four times the rare groups*, the two smallest. The *outcome* is the worst test group, as a mean over runs on fresh samples. Boosted trees stand for a reader's own model, and are only measured.

# %% tags=["design"]
from functools import partial

from biaseq.book import Finding, Section, claims, names
from biaseq.measures.estimates import MARGIN
from biaseq.measures.mixes import chosen_mix
from biaseq.runs.configuration import Configuration
from biaseq.spec import Study
from notebooks.studies import forecast

section = Section("forecast", globals())
TABLES = ["compas", "law_school", "oulad"]  # cheap enough for the trees and for the third question
weights = [*(chosen_mix(alpha=strength).round(6).tolist() for strength in alphas), *mixes]
asked = {"architectures": architectures, "weights": weights, "most_rows": most_rows, "seeds": seeds}
if profile == "smoke":
    asked |= {"weights": weights[::4], "most_rows": 300}


def plan(kind, function, name, **on_tables):
    settings = {"dataset": forecast.whole_pool(profile, name, "linear").dataset, **asked}
    settings |= on_tables if name in TABLES else {}
    return section.study(f"{kind}_{name}", partial(function, profile), **settings)


trials = {name: plan("pilots", forecast.pilots_and_outcomes, name, rare=True) for name in datasets + unseen}
measurements = {
    name: plan("measured", forecast.measurements, name, architectures=[*architectures, forecast.TREES])
    for name in trials
    if name in also_measured + unseen
}

# %% [markdown]
# ## The rules
#
# A forecast or a measurement comes with an interval. It is *trusted* if all of these hold, and all are known before the outcome.
#
# - The interval reaches no more than seven points from the answer.
# - Every group has twenty training rows and a hundred validation rows, and none grows more than four times.
# - The model is no whole network, which is a large one that is trained in all its layers. For a forecast it must be the linear model or the MLP.
#
# The test is that intervals hold nine outcomes in ten, and that no trusted answer is off by more than eight points. A model whose forecasts fail it on the unseen datasets is struck from the last rule.
#
# **Eight of the datasets had been seen** when we wrote these rules and the verdict's. The forecast's form was chosen on them, from about forty that we tried, and so was the limit of seven points. Each is forecast under a prior that the other seven choose, but their scores are still too kind. The five *unseen* datasets were run after the rules were committed, under the prior of all eight.

# %% tags=["design"]
COLUMNS = {
    "Problem": "problem",
    "Rows of each group": "mix",
    "Measured": "measured",
    "Answer (%)": "forecast_worst_group:interval",
    "Trusted": "trusted",
    "Observed (%)": "observed_worst_group",
    "Origin": "origin",
}


def prior_without(name):
    seen = section.results({other: trials[other] for other in datasets if other != name}, [], key="dataset")
    return forecast.best_prior(seen.query("origin != 'not run'"))


@section.table(columns=COLUMNS)
def table():
    piloted, measured = (section.results(one, ["question"], key="dataset") for one in (trials, measurements))
    rows = forecast.scores(piloted, measured, prior_without)
    return rows.assign(held_out=True, unseen=rows["dataset"].isin(unseen))


# %% [markdown]
# Two further tests come at the end: following the forecast's advice, and forecasting a whole network.

# %% tags=["design"]
advice = partial(forecast.follow_advice, prior_without)
to_grow = {"file_rows": 5000, "gains": [0.08, 0.16], "seeds": seeds}
advised = {
    name: Study(
        name=f"advice_{name}",
        function=advice,
        profile=profile,
        settings={"dataset": name, **to_grow},
        revision=2,
    )
    for name in (tables_to_grow if profile != "smoke" else [])
}
section.plan(advised)
from_features = partial(forecast.from_frozen_features, prior_without)
promised = {
    side: section.study(f"frozen_{side}", from_features, dataset="waterbirds", resolution=side)
    for side in (resolutions if profile == "laptop" else [])
}

# %% [markdown]
# [Table 1](baselines.ipynb#whole-networks) has the whole network at 224 pixels. This is a cheaper one, on very small pictures and from the frozen network's own weights.

# %% tags=["design"]
small_network = Configuration(
    dataset="waterbirds",
    architecture="resnet50",
    model={"resolution": 64, "weights": "a1_in1k", "preprocessing": "shared"},
    settings={"optimizer": "adamw", "learning_rate": 3e-4, "batch_size": 32, "epochs": 1},
    seeds=seeds[:1],
)
section.plan([small_network] if 64 in promised else [])

# %% [markdown]
# The next cell computes whatever has no record yet.

# %% tags=["train"]
section.run()

# %% [markdown]
# ## Without any training
#
# A perfect answer would put every mark on the diagonal. The theory and the measurements are about new mixes, and the forecasts about rows that are not yet at hand.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

from biaseq.book import show, summaries
from biaseq.book.loading import load_section

rows = table().query("origin != 'not run'")
rows = rows.astype({"measured": bool, "unseen": bool, "trusted_in_test": bool})
rows["datasets"] = rows["unseen"].map({False: "Seen", True: "Unseen"})
piloted = rows.query("question == 'new mix' and not measured")
panels = {
    "The theory alone": piloted.assign(forecast_worst_group=piloted["correction_none"]),
    "Forecasts": rows.query("question != 'new mix'"),
    "Measurements": rows.query("measured"),
}
figure, axes = plt.subplots(1, 3, sharex=True, sharey=True, figsize=(show.WIDTH, 3.1))
for axis, (title, part) in zip(axes, panels.items(), strict=True):
    observed, answered = 100 * part["observed_worst_group"], 100 * part["forecast_worst_group"]
    kinds = pd.Categorical(part["datasets"], ["Seen", "Unseen"])
    sns.scatterplot(x=observed, y=answered, hue=kinds, style=kinds, s=14, legend=axis is axes[2], ax=axis)
    axis.axline((0, 0), slope=1, color="0.2", linewidth=1)
    axis.set(title=title, xlabel="outcome (%)", ylabel="answer (%)", xlim=(0, 100), ylim=(0, 100))
alt = "The theory and the forecasts scatter widely about the diagonal. The measurements lie close to it."
section.figure(figure, rows, caption="The worst group of each dataset, model and mix.", alt=alt)

# %% [markdown]
# The next table scores the theory alone. Beside it stands *the paper's formula*, equation (3), which turns a mix into a class imbalance. That is a ratio and no accuracy, so we lend it the pilots to read one from. *Luck* is the error that the seeds and the finite held-out groups would give a perfect answer.


# %%
def mean_errors(part, keys, answers):
    errors = part[list(answers.values())].sub(part["observed_worst_group"], axis=0).abs()
    means = errors.join(part[[*keys, "luck"]]).groupby(keys, sort=False).mean()
    headings = {f"{heading} (points)": name for heading, name in (answers | {"Luck": "luck"}).items()}
    return means.join(summaries.joint_origins(part, keys)).reset_index(), headings


answers = {"The theory alone": "correction_none", "The paper's formula": "paper_formula"}
errors, headings = mean_errors(piloted, ["architecture", "dataset"], answers)
columns = {"Model": "architecture", "Dataset": "dataset", **headings}
caption = "Mean absolute error over the new mixes."
section.show(errors, caption, columns, name="forecast-untrained", grouped=True)

# %% [markdown]
# The theory describes a linear model, and for that model it comes within three points of luck on most datasets. For the MLP it does so on under a third, and on digits it is off by tens of points. The paper's formula has the pilots' help, and still errs by more than the theory for the linear model on most datasets. For the MLP the formula is the better of the two on about half.
#
# ## With training
#
# Now come our own answers. *One real run* is scored against the mean of the outcome's other seeds. It shares the outcome's test rows, which no answer may see, so it has an easier task. The *cost* is the median of the rows trained on, as a multiple of that run's. Pilots for a new mix are here only for comparison, since such a mix is measured.

# %%
low, answer, high = (rows[f"forecast_worst_group{end}"] for end in ("_low", "", "_high"))
outcome = rows["observed_worst_group"]
rows = rows.assign(
    way=rows["measured"].map({True: "Measured, ", False: "Pilots, "}) + rows["question"],
    error=(answer - outcome).abs(),
    trusted_error=(answer - outcome).abs().where(rows["trusted_in_test"]),
    covered=outcome.between(low, high),
    outside=(outcome.clip(low, high) - outcome).abs(),
    half_width=(high - low) / 2,
)


def summarise(part, keys, measures, caption, name):
    by = list(keys.values())
    found = part.groupby(by).agg(**measures).join(summaries.joint_origins(part, by)).reset_index()
    columns = keys | {heading: f"{heading}:.1f" if "(runs)" in heading else heading for heading in measures}
    section.show(found, caption, columns, name=name, grouped=True)


accuracy = {
    "Answers": ("error", "size"),
    "Mean error (points)": ("error", "mean"),
    "One real run (points)": ("one_run_error", "mean"),
    "Cost (runs)": ("row_share", "median"),
    "Median half-width (points)": ("half_width", "median"),
    "Inside the interval (%)": ("covered", "mean"),
}
keys = {"Datasets": "datasets", "Answer": "way"}
summarise(rows, keys, accuracy, "Over all models and mixes.", "forecast-accuracy")

# %% [markdown]
# A measurement errs about as much as one real run, which is no surprise, since it is the training itself. A forecast errs more. It trains on fewer rows than the run that it predicts only when all the groups grow, and even then it saves no time on models this small.

# %%
measured, grown = rows.query("measured"), rows.query("question == 'four times the rows'")
show.prose(
    f"The pilots for four times the rows take {grown['time_share'].median():.1f} times that run's processor time, "
    f"at the median. A measurement of one run, not three, would err by "
    f"{100 * measured['one_measured_run_error'].mean():.1f} points in place of {100 * measured['error'].mean():.1f}."
)

# %% [markdown]
# ## The test on unseen datasets
#
# Here is the test that we fixed beforehand, model by model. An answer counts as trusted if the rules above trusted it before any model was struck.

# %%
tested = rows.query("unseen and (measured or question != 'new mix')")
tested = tested.assign(way=tested["measured"].map({True: "Measurements", False: "Forecasts"}))
tested["architecture"] = tested["architecture"].replace(forecast.TREES, "Boosted trees")
test = {
    "Answers": ("error", "size"),
    "Inside the interval (%)": ("covered", "mean"),
    "Furthest outside (points)": ("outside", "max"),
    "Trusted": ("trusted_in_test", "sum"),
    "Largest trusted error (points)": ("trusted_error", "max"),
    "Largest error (points)": ("error", "max"),
}
summarise(tested, {"Answer": "way", "Model": "architecture"}, test, "The unseen datasets.", "forecast-test")

# %% [markdown]
# **The forecasts of both models fail,** because their intervals hold fewer than nine outcomes in ten. So both are struck, and the package trusts no forecast. The linear model's measurements fall short too. The rule strikes only forecasts, so those measurements are still trusted.
#
# We looked for the cause afterwards. Under a strong correlation the linear model can get no row of its worst group right, and an interval on the probit scale never reaches zero. Every miss of a measurement is of this kind, as are most of the linear forecasts' and none of the MLP's. We left the intervals and the test as they were.

# %%
above_zero = tested.query("architecture == 'linear' and observed_worst_group > 0")
of_forecasts, of_measurements = (above_zero.query(one)["covered"].mean() for one in ("~measured", "measured"))
show.prose(
    f"Without the outcomes of zero, the linear model's forecasts would hold {of_forecasts:.1%} of the outcomes, "
    f"and its measurements {of_measurements:.1%}."
)

# %% [markdown]
# No trusted answer was off by more than eight points, but that half of the test was easy. An interval is narrow where the accuracy is near zero, so the rules mostly trusted answers that a group would fail almost wholly. Those intervals also held less often than the rest.

# %%
trusted = tested.query("trusted_in_test")
show.prose(
    f"The median outcome of the {len(trusted)} trusted answers is {trusted['observed_worst_group'].median():.1%}, "
    f"and {trusted['covered'].sum()} of the outcomes lie inside their intervals."
)

# %% [markdown]
# ## Simpler forecasts
#
# Would something simpler forecast as well? *The power law* and *the regression* fit the pilots' worst groups to their group sizes. *The nearest pilot* copies the most similar one, which here amounts to saying that more rows change nothing.

# %%
answers = {"Our forecast": "forecast_worst_group", "Power law": "power_law", "Regression": "regression"}
beyond = rows.query("question != 'new mix'")
errors, headings = mean_errors(beyond, ["datasets", "question"], answers | {"Nearest pilot": "nearest_run"})
columns = {"Datasets": "datasets", "Question": "question", **headings}
section.show(errors, "Mean absolute error.", columns, name="forecast-rivals")

# %% [markdown]
# Our forecast beats the two fitted curves. When all the groups grow, it does no better than assuming that nothing changes. It gains on that assumption only when the rare groups grow, which changes the mix. The folded table has every answer, and says whether the package trusts it now.

# %% tags=["hide-output"]
section.show(table(), "Every answer, with its interval.", grouped=True)

# %% [markdown]
# ## Following the advice
#
# A forecast can also say how many rows to collect. We hand it a sample of each of four seen tables, and set goals above the present worst group. We then add the rows that it asks for from the rest of the table, and train the MLP.

# %%
followed = section.results(advised, ["goal", "rows", "reached"], key="dataset")
columns = {"Table": "dataset", "Goal (%)": "goal", "Rows to collect": "rows", "Reached (%)": "reached"}
caption = "A dash marks a goal that was out of reach, or rows that the table lacks."
section.show(followed, caption, columns, name="advice")

# %% [markdown]
# The advice aims at an even chance of the goal, and reaches it about that often. Its intervals are too wide for our rules, so the report for your own data would not have given it.
#
# ## A whole network from frozen features
#
# The real prize is to forecast an expensive training from a cheap one. So we forecast Waterbirds from a linear head on frozen ResNet-50 features, and compare that with the whole networks of [Table 1](baselines.ipynb). The forecast passes if the outcome lies inside the interval from features of the network's own resolution.

# %%
from biaseq.book.grid import Grid

of_table_1 = load_section("baselines", profile, section.store).namespace
full_size = of_table_1["networks"].points.get(("waterbirds", "erm"))
networks = {names.pixels(one.spec(0)): one for one in (small_network, full_size) if one}
outcomes = Grid(lambda side: networks[side], {"side": list(networks)}, section.store).means("last")
outcomes["profile"] = [one.profile for one in networks.values()]
command = of_table_1["whole_command"]("waterbirds")
outcomes["command"] = [command if one is full_size else "" for one in networks.values()]
forecasts = section.results(promised, ["worst_group", "interval"], key="side")
forecasts["worst_group_low"] = forecasts["interval"].map(min, na_action="ignore")
forecasts["worst_group_high"] = forecasts["interval"].map(max, na_action="ignore")
forecasts = forecasts.drop(columns=["origin", "reason", "runs"])
compared = outcomes.join(forecasts.set_index("side"), on="side", how="inner") if promised else outcomes[:0]
columns = {
    "Whole ResNet-50": "training",
    "Forecast (%)": "worst_group:interval",
    "Observed (%)": "worst_group_accuracy:sd",
    "Origin": "origin",
}
section.show(
    compared, "The worst group of Waterbirds, with the sd over seeds.", columns, name="fine-tuned-forecast"
)

# %% [markdown]
# **The forecast failed both tests: each network's mean worst group lies below its interval.** The forecast at 224 pixels was recorded before that network was trained. That failure rests on one seed, since the other two lie inside the interval. The tests are harsh, since a network is far from converged after one epoch, and the frozen features at 224 pixels come from other pretrained weights than the whole network's. We have not tested a converged network, so no answer about a whole network is trusted.
#
# ## Verdicts
#
# The paper promises a prediction from measurements of the data, so the verdict reads the theory alone. Pilots and measurements train the model, and do not count for it or against it.


# %% tags=["design"]
def beyond_luck(rows):
    excess = (rows["correction_none"] - rows["observed_worst_group"]).abs() - rows["luck"]
    return excess.groupby([rows["architecture"], rows["dataset"]]).mean()


@section.claim(
    "measured-forecast",
    place="Section 5",
    claim="Worst-group accuracy can be predicted from measurements of the data, before expensive training.",
    rule="The paper gives no predictor, so we use the exact theory, which trains nothing. It passes on a dataset if its "
    "mean error over new mixes is within 3 points of what luck alone would cause. A model is a yes if three quarters "
    "of the datasets pass, and a no if under half do. Holds if every model is a yes, and with conditions if one is.",
    rows="question == 'new mix' and not measured",
    needs_all=False,
    heading="Without any training",
)
def predictable(rows):
    passes = (beyond_luck(rows) <= MARGIN).groupby("architecture")
    counts = [
        f"{one.sum()} of {len(one)} datasets ({names.title('architecture', name)})" for name, one in passes
    ]
    found = claims.answers(passes.mean() >= 3 / 4, passes.mean() < 1 / 2)
    return Finding(
        claims.somewhere(found), f"With no training the theory passes on {' and on '.join(counts)}."
    )


# %% [markdown]
# The verdict follows.

# %%
section.verdicts()

# %% [markdown]
# The margin of three points is ours, so we ask how far the verdict depends on it. The claim holds with conditions at any margin that makes just one model a yes.

# %%
least = beyond_luck(piloted).groupby("architecture").agg(np.quantile, q=3 / 4, method="inverted_cdf")
show.prose(
    f"The linear model is a yes at any margin from {100 * least.get('linear', np.nan):.1f} points, and the MLP "
    f"from {100 * least.get('mlp', np.nan):.1f}."
)

# %% [markdown]
# **This rule replaced an earlier one, under which the claim did not hold.** That one asked for a mean error within three points on the seen datasets, from the paper's formula or else from our pilots. So the verdict turned on a hair's breadth of our own method, which trains the model. The present rule would also reject the claim on the seen datasets alone, and it is the unseen ones that carry it.

# %%
seen = piloted.query("not unseen")
earlier = (
    100 * seen[["paper_formula", "forecast_worst_group"]].sub(seen["observed_worst_group"], axis=0).abs()
)
close = (beyond_luck(seen) <= MARGIN).groupby("architecture").mean()
show.prose(
    f"The earlier rule found errors of {earlier['paper_formula'].mean():.2f} points for the formula and "
    f"{earlier['forecast_worst_group'].mean():.2f} for the pilots. Under the present one, the linear model "
    f"passes on {close.get('linear', np.nan):.0%} of the seen datasets."
)
