# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The debiasing methods on real data (Table 1)
#
# A *group* is one class at one value of the attribute, such as waterbirds photographed on land. Which methods lift the group that a model serves worst? The paper's Table 1 compares them on six benchmarks, and we compare them on every dataset that we could get.
#
# **Under each dataset's usual model, ordinary training leaves one group far behind, and the methods that are told the groups lift it most.** Five datasets give every method a like search of the weight decay. The finding holds on each, though on two of them SPARE gains more from that search than any other method. [The paper's own network](#whole-networks), under our reading of its recipe, misses several of its printed figures by more than ten points.

# %% tags=["parameters"]
profile = "laptop"  # smoke, laptop or paper
datasets = ["waterbirds", "celeba", "colored_mnist", "adult", "civilcomments", "metashift"]
methods = ["erm", "groupdro", "jtt", "dfr", "spare"]
more_datasets = ["celeba_subset", "civilcomments_sample", "pacs", "imagenet_lt_slice", "hatexplain", "multinli_sample", "bank", "credit", "dutch"]  # fmt: skip
more_methods = ["dfr_train", "afr", "reweight", "subsample"]  # these two lists are not the paper's
decay_cases = ["waterbirds", "colored_mnist", "adult", "civilcomments_sample", "pacs"]
seeds = [42, 123, 456]
train = True  # False only shows what is stored
results = None  # your results folder
device = "auto"  # cpu or cuda

# Any of these asks for one run in place of the chapter's own.
dataset = None
method = None
architecture = None
frozen = None  # True trains only a linear head
alpha = None
ratio = None  # class 1 to class 0, such as 19 or 1:19
size = None  # training rows
epochs = None
learning_rate = None
data = None  # other options of the dataset
model = None  # options of the architecture
settings = None  # options of the method and the recipe
selection = None  # worst_group, worst_class, average or last
tuning = None  # reuse, redo or none
mine = None  # True also estimates the bias with MINE
source = None  # the parameters of a problem to transfer from
reuse = None  # the source's model or its settings

# %% [markdown]
# ## The methods
#
# **ERM** is ordinary training: it minimises the average loss, and so favours the large groups. The others differ in which rows' groups they must be told.
#
# | Method | What it does | Told the groups of |
# |---|---|---|
# | GroupDRO ([Sagawa et al., 2020](../book/references.md#sagawa2020)) | Draws the groups equally often, and keeps shifting weight to the one with the highest loss | training rows |
# | DFR ([Kirichenko et al., 2023](../book/references.md#kirichenko2023)) | Keeps ERM's features, and refits the last layer on equally many validation rows of each group | validation rows |
# | JTT ([Liu et al., 2021](../book/references.md#liu2021)) | Trains briefly, and then afresh with its mistakes repeated | none |
# | SPARE ([Yang et al., 2024](../book/references.md#yang2024)) | Clusters each class by an early model's outputs, and draws the small clusters more often | none |
#
# Every method, ERM included, also uses the validation rows' groups to choose its epoch and its settings. [How the experiments are run](setup.ipynb) gives the data and the recipe.
#
# ## The design
#
# A *case* is a dataset with a model. A laptop's usual model is an MLP, or for photographs and texts a linear head on a *frozen* network, whose pretrained weights stay as they are. Those weights have seen ImageNet, so its slice gets the MLP. Three datasets get other models as well.

# %% tags=["design"]
import pandas as pd

from biaseq.book import Finding, Section, claims, methods_table, names, problems, show, summaries, text
from biaseq.book.grid import Grid
from biaseq.catalog import PAPER_METHODS
from biaseq.measures.estimates import MARGIN
from biaseq.paper import quoted

section = Section("baselines", globals())
more = {"smoke": [*more_datasets, "colored_digits"], "laptop": more_datasets, "paper": []}[profile]
usual = {name: problems.named(profile, name).but(seeds=seeds) for name in [*datasets, *more]}
other_models = {
    "birds, ViT": ("waterbirds", "vit_b16"),
    "birds, MLP": ("waterbirds", "mlp"),
    "digits, ResNet-50": ("colored_mnist", "resnet50"),
    "digits, ViT": ("colored_mnist", "vit_b16"),
    "slice, ResNet-50": ("imagenet_lt_slice", "resnet50"),
}
cases = usual | {
    label: usual[name].but(architecture=network, frozen=network != "mlp")
    for label, (name, network) in other_models.items()
    if profile == "laptop" and name in usual
}

# %% [markdown]
# Each method first searches its *own settings* on validation rows. Only GroupDRO's include the weight decay, which would give it a head start. So in the `decay_cases`, and throughout the `paper` profile, every method's best setting is then tried at the same five decays. [Choices and notation](../book/choices.md) lists the searches. The methods that the paper does not have are left out of a few cases.

# %% tags=["design"]
SEARCHES = {"own settings": False, "own settings, then decay": True}
FEWER = ("celeba", "civilcomments", "metashift", "imagenet_lt_slice", "digits, ViT", "birds, ViT", "birds, MLP")  # fmt: skip


def tuned(case, method, search):
    has_decay = profile == "paper" or (profile == "laptop" and case in decay_cases)
    is_wanted = method in methods or (profile == "laptop" and case not in FEWER)
    if not is_wanted or (search and not has_decay):
        return None
    # On thousands of features and training rows each of DFR's fits is slow, so it averages fewer.
    settings = {"subsets": 5} if method == "dfr_train" and cases[case].frozen else {}
    chosen = cases[case].but(method=method, settings=settings, tuned=True, tune_decay=search)
    return chosen.but(mine=search == has_decay)


compared = section.grid(tuned, case=cases.keys(), method=[*methods, *more_methods], search=SEARCHES)
# A later search takes the place of an earlier one.
widest = {(case, method): one for (case, method, _), one in compared.points.items()}

# %% [markdown]
# The paper trains a ResNet-50 *whole*, in all its layers, for eighty epochs. So do we on the digits and on Adult. On Waterbirds we train only the first epoch of that recipe, which takes a CPU about an hour, and on one set of texts a whole DistilBERT for as long. Only the `paper` profile trains these networks. Every profile but `smoke` shows them.

# %% tags=["design"]
DEPARTURES = {
    "waterbirds": {"epochs": 1, "decay_epochs": [], "batch_size": 32},
    "colored_mnist": {},
    "adult": {},
    "civilcomments_sample": {"epochs": 1, "decay_epochs": [], "batch_size": 16},
}
ON_EVERY_SEED = ("erm", "groupdro", "dfr")


def whole(dataset, method):
    if profile == "smoke" or dataset not in datasets + more_datasets:
        return None
    repeated = seeds if dataset in datasets and method in ON_EVERY_SEED else seeds[:1]
    problem = problems.named("paper", dataset)
    return problem.but(method=method, settings=DEPARTURES[dataset], seeds=repeated, mine=True)


def whole_command(dataset):
    only = "epochs=1" if DEPARTURES[dataset] else "dataset=colored_mnist,adult --only tuned=false"
    return f"biaseq run --profile paper --section baselines --only {only}"


networks = Grid(whole, {"dataset": list(DEPARTURES), "method": methods}, section.store)
section.plan(networks.points if profile == "paper" else [])

# %% [markdown]
# Two small experiments are for the end of the chapter: ERM with its epoch chosen by the average, and a remedy that trains nothing.


# %% tags=["design"]
def chosen_by_average(dataset):
    return usual[dataset].but(selection="average") if profile == "laptop" and "erm" in methods else None


by_average = section.grid(chosen_by_average, dataset=usual.keys())
to_shift = [problems.named(profile, name).but(seeds=seeds) for name in ("ColoredMNIST-0.95", "Adult")]
section.plan(case.but(method="logit_shift") for case in to_shift)

# %% [markdown]
# The next cell trains whatever has no record yet, if its data is on this machine.

# %% tags=["train"]
section.run(mine=True)

# %% [markdown]
# ## Ours beside the paper's
#
# The chapter's table has a row for each case and method, which says how it was searched and where it ran.


# %% tags=["design"]
@section.table(columns=methods_table.COLUMNS | {"Search": "search", "Profile and device": "ran_on"})
def table():
    listed = [*widest.values(), *networks.points.values()]
    rows = methods_table.table_of(listed, section.store)
    labels = {is_wide: label for label, is_wide in SEARCHES.items()}
    rows["search"] = [labels[one.tune_decay] if one.tuned else "none" for one in listed]
    rows["usual"] = [one.tuned and one.architecture == usual[one.dataset].architecture for one in listed]
    rows["profile"] = [one.profile for one in listed]
    rows["command"] = ["" if one.tuned else whole_command(one.dataset) for one in listed]
    # A row that has not run does not know its number of rows, and would be shown apart from its dataset.
    rows.update(rows.query("search == 'none'").groupby("dataset")[["training"]].transform("first"))
    devices = ({run.device for run in section.records(rows.loc[[row]])} for row in rows.index)
    rows["ran_on"] = [", ".join([one.profile, *sorted(on)]) for one, on in zip(listed, devices, strict=True)]
    is_slow = (rows["profile"] != profile) & (rows["reason"] != "")
    rows.loc[is_slow, "reason"] = "a whole network needs --profile paper, and a GPU or hours of a CPU"
    keys = ["dataset", "model", "method"]
    plain = {tuple(row[keys]): row["worst_group_accuracy"] for _, row in by_average.means().iterrows()}
    rows["worst_group_if_chosen_by_average"] = rows.set_index(keys).index.map(plain)
    return rows


# %% [markdown]
# Here is the worst group on each dataset, under its usual model.

# %%
finished = table().query("origin != 'not run'")
drawn = (finished if len(finished) else table()).query("usual and method in @methods")
section.figure(
    show.dots(drawn, x="worst_group_accuracy", y="problem", hue="method"),
    drawn,
    caption="Worst-group test accuracy at the epoch chosen on validation rows, with 95% intervals.",
    alt="A line of dots for each dataset. ERM is at or near the left, and GroupDRO or DFR is furthest right.",
)

# %% [markdown]
# The *lead* is how far the better of GroupDRO and DFR, which are told the groups, lies above the better of JTT and SPARE, which are not.

# %%
worst = finished.query("search != 'none'").pivot(
    index=["problem", "model", "search"], columns="method", values="worst_group_accuracy"
)
worst = 100 * worst.reindex(columns=PAPER_METHODS).dropna()
lead = worst[["groupdro", "dfr"]].max(axis=1) - worst[["jtt", "spare"]].max(axis=1)
for search, part in lead.groupby("search"):
    show.prose(
        f"With the search “{search}”, the lead is positive in {(part > 0).sum()} of {len(part)} cases. "
        f"It runs from {text.number(part.min(), 1)} to {text.number(part.max(), 1)} points."
    )

# %% [markdown]
# Table 1 gives the numbers. Each line begins with whose figures it holds, and the paper's stand only under the benchmarks that it used.

# %%
LINES = {"Dataset": "problem", "Whose": "whose", "Training": "training", "Search": "search", "Profile and device": "ran_on"}  # fmt: skip


def side_by_side(rows):
    ours = rows.assign(whose="Ours: " + rows["model"])
    printed = rows.dropna(subset="paper_worst_group_accuracy").drop_duplicates(["problem", "method"])
    theirs = printed[["problem", "method"]].assign(
        whose="The paper's figures",
        **dict.fromkeys(["training", "search", "ran_on"], "the paper's"),
        worst_group_accuracy=printed["paper_worst_group_accuracy"],
    )
    lines = text.wide(pd.concat([ours, theirs]), LINES, "method", "worst_group_accuracy:sd")
    details = list(LINES)[2:]
    return lines[[*lines.columns.drop(details), *details]]


caption = "Worst-group test accuracy (%), mean ± sd over seeds, at the epoch chosen on validation rows."
of_the_paper = table().query("method in @methods")
section.show(of_the_paper, caption, side_by_side(of_the_paper), name="table-1", grouped=True)

# %% [markdown]
# Four benchmarks have stand-ins: the CelebA subset, the CivilComments sample, PACS for MetaShift, and the ImageNet-LT slice. None is the benchmark, so the paper's figures are not set beside them. The CelebA subset has so few blond men to test on that each of them moves its worst group by about two points. A linear head on frozen DistilBERT can hardly tell how two sentences relate, so on the three classes of the MultiNLI sample even the best worst group is near chance.
#
# ## Whole networks
#
# These lines have the paper's own network, with Appendix B's optimiser, rate and decay. The paper gives no method's settings, so all have our defaults, and none has a search.
#
# | Dataset | Starts from | Length | Other departures, and what the paper leaves open |
# |---|---|---|---|
# | ColoredMNIST | Random weights | All eighty epochs | The paper does not say how it colours the digits, or how many and how large they are. Ours computed in bfloat16. |
# | Adult | Random weights | All eighty epochs | The paper does not say how a ResNet reads a table. Ours sees a row as a grid of grey cells, and computed in bfloat16. |
# | Waterbirds | `resnet50.tv_in1k`, as the methods' authors do | One epoch | A batch of 32 for 128, so that it fits a laptop's memory. JTT and SPARE take ERM's one epoch as their warm-up. |
# | CivilComments sample | `distilbert-base-uncased` | One epoch | A stand-in, under DistilBERT, with AdamW at a rate of `1e-5` and a batch of 16. |
#
# **After all eighty epochs, ERM's worst group is more than ten points below the paper's figure on both the digits and Adult, and DFR's on the digits is more than ten above.** On Adult, GroupDRO and DFR come within three points of theirs, and on both datasets so does ERM's average under the training mix. ERM's worst group also moves more from seed to seed than the paper says. So our reading of the recipe does not give the table. Another might, since we had to fill its gaps ourselves, and [bfloat16 may cost a few points](speed.ipynb#a-whole-network).
#
# **After one epoch of Waterbirds, GroupDRO and DFR are already more than ten points above the paper's figures, and ERM decides nothing.** ERM's worst group differs by more than twenty points between seeds, and its interval holds the printed figure. It still gets many rows of its worst training group wrong, so it has not converged. On their one seed, JTT is a few points below its figure, and SPARE, for which the paper prints none, lies between JTT and the two methods that are told the groups.
#
# After its one epoch the whole DistilBERT gets most of its worst training group wrong, so it says little about a converged one.
#
# The paper does not say how it weights its averages, so the table gives both of ours. A row with one seed has no interval.

# %%
BESIDE = {
    "Case": "{problem}, {model}, {training}",
    "Method": "method",
    "Worst group (%)": "worst_group_accuracy:interval",
    "The paper's worst group (%)": "paper_worst_group_accuracy",
    "Plain average (%)": "average_accuracy",
    "Training-mix average (%)": "weighted_accuracy",
    "The paper's average (%)": "paper_average_accuracy",
}
whole_rows = table().query("search == 'none'")
section.show(whole_rows, "Test accuracies, with 95% intervals.", BESIDE, name="whole-networks", grouped=True)

# %% [markdown]
# The first command trains the short runs, at about an hour of one core for each. Leave out its last option to use a GPU. The second trains the long ones, of which one H100 does six at once in about eleven minutes.
#
# ```bash
# biaseq run --profile paper --section baselines --only epochs=1 --device cpu
# biaseq run --profile paper --section baselines --only dataset=colored_mnist,adult --only tuned=false --jobs 6
# ```
#
# ## Four more methods
#
# Three of them are told the training rows' groups. **Reweighting** draws the groups equally often, and **subsampling** cuts them all to the smallest ([Idrissi et al., 2022](../book/references.md#idrissi2022)). **DFR on training rows** does without the validation split, which can hold many more rows of a rare group than the training split. **AFR** ([Qiu et al., 2023](../book/references.md#qiu2023)) is told no groups, and refits the last layer on held-out training rows that ERM finds hard.

# %%
added = table().query("method in @more_methods").assign(paper_worst_group_accuracy=None)
section.show(added, f"The added methods. {caption}", side_by_side(added), name="added-methods", grouped=True)

# %% [markdown]
# ## What the weight decay adds
#
# A comparison can mislead when one method has a wider search than its rivals. This table sets each method after the search of decays against the same method before it.


# %% tags=["design"]
def by_method(rows):
    return text.wide(rows, {"Case": "{second_problem}, {second_model}"}, "method", "gain", "(points)")


@section.table("decay_search", readable=by_method)
def decay_search():
    rows = compared.gaps("search", "own settings", decay=lambda _, after: after.spec.recipe.weight_decay)
    return rows.assign(gain=0 - rows["gap"], gain_low=-rows["gap_high"], gain_high=-rows["gap_low"])


# %% [markdown]
# A zero means that the validation rows kept the setting that the method already had. SPARE gains most, on the digits and on PACS, so there its narrower search had made it look worse than it is. It may do the same on the datasets that lack this stage. On Waterbirds the search changes none of the paper's five methods, so there it is not why SPARE does no better than ERM.

# %%
caption = "What the search of decays adds to the worst group's test accuracy, in points."
section.show(decay_search(), caption, name="decay_search")

# %% [markdown]
# ## Other measures
#
# An average can weight the test groups as they come, or as they are in training. Work on Waterbirds reports the second, and [the paper's figure must be that one](printed.ipynb). ERM is also less plain than it looks, because choosing its epoch by the worst validation group is already a mild remedy. The last column chooses by the average, which needs no groups.

# %%
OF_ERM = {
    "Case": "{problem}, {model}",
    "Plain average (%)": "average_accuracy",
    "Training-mix average (%)": "weighted_accuracy",
    "The paper's average (%)": "paper_average_accuracy",
    "Worst group (%)": "worst_group_accuracy",
    "Worst group if chosen by average (%)": "worst_group_if_chosen_by_average",
}
section.show(finished.query("method == 'erm'"), "ERM's test accuracies.", OF_ERM, name="averages")

# %% [markdown]
# The paper's bias $B$ is counted exactly from the test predictions. MINE, its neural estimator, is run on the same predictions.

# %%
largest_error = (finished["mine"] - finished["bias"]).abs().max()
show.prose(f"MINE never differs from the count by more than {largest_error:.4f} nats.")

# %% [markdown]
# A better worst group need not mean a lower $B$, because a method can lift a rare class at the cost of one group of the common class. This table has both, and the usual gaps of fairness. `biaseq table baselines` prints every column.

# %% tags=["hide-output"]
wanted = ("Dataset", "Model", "Method", "Worst group", "B ", "MINE", "Parity", "Odds", "Origin")
columns = {heading: column for heading, column in methods_table.COLUMNS.items() if heading.startswith(wanted)}
section.show(table(), "Means over seeds. B and the gaps are under the test mix.", columns, grouped=True)

# %% [markdown]
# ## A remedy that trains nothing
#
# [The training mix moves an ideal classifier's log odds](theorems.ipynb#thm-bayes) by $\ln r_a$, where $r_a$ is the class odds among the rows with attribute $a$. Those odds are known, so they can be subtracted again. This *logit shift* has no setting to tune. It does need each row's attribute when it predicts, which may be unavailable or unlawful to use.

# %% tags=["design"]
SHIFT_COLUMNS = {
    "Dataset": "{problem}, {model}",
    "Method": "method",
    "Average (%)": "average_accuracy:sd",
    "Worst group (%)": "worst_group_accuracy:interval",
    "At last epoch (%)": "last_worst_group:interval",
    "Origin": "origin",
}


@section.table("logit_shift", columns=SHIFT_COLUMNS)
def shifted():
    shown = dict.fromkeys([*methods, "logit_shift"])
    rivals = [case.but(method=name, tuned=True) for case in to_shift for name in shown]
    return methods_table.table_of(rivals, section.store)


# %% [markdown]
# The shift lifts ERM's worst group on both datasets. Its epoch was chosen for the unshifted model, so the table gives the last epoch too.

# %%
section.show(shifted(), "The average ± sd, and 95% intervals.", name="logit_shift", grouped=True)

# %% [markdown]
# ## Verdicts
#
# Two of the paper's claims are about its own network. A shorter run that falls below a printed figure might still catch up, so that decides nothing. One that lies well above it counts against the figure, because the full recipe could keep that early epoch too.

# %% tags=["design"]
OUR_READING = "The paper does not say how it prepares the digits or Adult, so those choices are ours."
WHOLE_RESNET = "architecture == 'resnet50' and ~frozen"
STATED = {"place": "Section 4.2", "heading": "Ours beside the paper's", "needs_all": False}


@section.claim(
    "measured-table-1",
    claim="Table 1's accuracies come out of Appendix B's recipe with ResNet-50.",
    rule="A whole ResNet-50 is a yes if its worst group is within 3 points of the printed one. It is a no if its 95% "
    "interval over seeds lies more than 3 points above that figure or, after all 80 epochs, more than 3 below. Holds if "
    "every cell is a yes, and with conditions if half are. Otherwise it does not hold if one is a no.",
    rows=f"{WHOLE_RESNET} and paper_worst_group_accuracy >= 0",
    **STATED | {"heading": "Whole networks"},
)
def printed_values(rows):
    printed = rows["paper_worst_group_accuracy"]
    ours, low, high = (rows[f"worst_group_accuracy{end}"] - printed for end in ("", "_low", "_high"))
    close, far = ours.abs() <= MARGIN, (low > MARGIN) | ((high < -MARGIN) & (rows["epochs"] >= 80))
    is_decided = close.mean() >= 0.5 or far.any()
    verdict = claims.verdict(close.all(), with_conditions=close.mean() >= 0.5)
    noes = [f"{names.title('method', row.method)} on {row.problem}" for row in rows[far].itertuples()]
    return Finding(
        verdict if is_decided else claims.INCONCLUSIVE,
        f"Whether the printed worst group comes out, in {len(rows)} cells that go no further than epoch "
        f"{rows['epochs'].max()}: {claims.tally(claims.answers(close, far))}. "
        f"The noes: {text.listed(noes)}. {OUR_READING}",
    )


# %% [markdown]
# The second is about how much those figures move from seed to seed.


# %% tags=["design"]
@section.claim(
    "measured-seed-spread",
    claim="Every entry of Table 1 varies by less than 1.2 points over seeds.",
    rule="Needs Appendix B's ResNet-50 for all 80 epochs. Holds if no standard deviation over seeds is larger.",
    rows=f"{WHOLE_RESNET} and epochs == 80 and seeds != 1",
    **STATED,
)
def seed_spread(rows):
    largest = rows[["average_accuracy_sd", "worst_group_accuracy_sd"]].max(axis=None)
    return Finding(
        claims.verdict(100 * largest < quoted()["seed_deviation_points"]),
        f"The largest standard deviation is {text.percent(largest)}. {OUR_READING}",
    )


# %% [markdown]
# The others can be tried on any model, beginning with the harm that ordinary training does.


# %% tags=["design"]
@section.claim(
    "measured-erm-gap",
    claim="ERM's worst group lies far below its average.",
    rule="Holds if it lies 10 points or more below the average under the training mix in every row that was run, and with conditions if in some.",
    rows="method == 'erm'",
    **STATED | {"heading": "Other measures"},
)
def erm_gap(rows):
    gaps = rows["weighted_accuracy"] - rows["worst_group_accuracy"]
    return Finding(
        claims.verdict((gaps >= 0.1).all(), with_conditions=(gaps >= 0.1).any()),
        f"In {len(rows)} rows it lies {text.percent(gaps.min())} to {text.percent(gaps.max())} points below.",
    )


# %% [markdown]
# A comparison of methods counts only the cases in which all five have run.

# %% tags=["design"]
INCOMPLETE = Finding("not run", "No dataset has all five methods yet. Run: biaseq run --section baselines")


def complete_cases(rows):
    by_case = rows[rows["method"].isin(PAPER_METHODS)].groupby(["problem", "model", "epochs", "search"])
    return [case.set_index("method") for _, case in by_case if len(case) == len(PAPER_METHODS)]


@section.claim(
    "measured-debiasing",
    claim="The debiasing methods raise worst-group accuracy substantially.",
    rule="Holds if each of the four gains 3 points or more over ERM in every row that was run, and with conditions if that is so in half of the cells.",
    **STATED,
)
def debiasing(rows):
    if not (worst := [case["worst_group_accuracy"] for case in complete_cases(rows)]):
        return INCOMPLETE
    gains = pd.concat(case.drop("erm") - case["erm"] for case in worst)
    large = gains >= MARGIN
    return Finding(
        claims.verdict(large.all(), with_conditions=large.mean() >= 0.5),
        f"A method gains that much in {large.sum()} of {large.size} cells. "
        f"The gains run from {text.percent(gains.min())} to {text.percent(gains.max())}.",
    )


# %% [markdown]
# The last claim names two winners.


# %% tags=["design"]
@section.claim(
    "measured-best-methods",
    claim="SPARE and DFR are best on most benchmarks.",
    rule="Each dataset counts once, under its usual model. The better of the two is set against the best of the other three, by a 95% interval for their gap. Holds if it is ahead on more than half of the datasets, and does not hold if it is behind on half.",
    rows="usual",
    **STATED | {"place": "Section 4.2, on our datasets"},
)
def best_methods(rows):
    found = []
    for case in complete_cases(rows):
        sides = case.loc[["spare", "dfr"]], case.loc[["erm", "groupdro", "jtt"]]
        leaders = (section.records(side.nlargest(1, "worst_group_accuracy")) for side in sides)
        gap = summaries.gap(*leaders, "selected")
        found += claims.answers([gap["gap_low"] > 0], [gap["gap_high"] < 0])
    if not found:
        return INCOMPLETE
    ahead, behind = (found.count(answer) / len(found) for answer in ("yes", "no"))
    return Finding(
        claims.HOLDS if ahead > 0.5 else claims.FAILS if behind >= 0.5 else claims.INCONCLUSIVE,
        f"Whether one of them is ahead, on {len(found)} datasets: {claims.tally(found)}.",
    )


# %% [markdown]
# The rules give these verdicts.

# %%
section.verdicts()
