# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When are learning biases equivalent?
#
# Train a model to tell waterbirds from landbirds. If 19 of every 20 waterbirds in its training photographs are on water, and 19 of every 20 landbirds on land, it learns to look at the background. It then fails on the waterbirds on land. Such a misleading pattern is a *spurious correlation*. Its *strength* $\alpha$ is the share of birds on their usual background minus the share on the other, here $\frac{19}{20} - \frac{1}{20} = 0.9$.
#
# There are four groups of birds, by kind and by background, and we judge a model by its *worst group*, the one that it gets right least often. A model can also fail for a plainer reason. If waterbirds outnumber landbirds 19 to 1, whatever the background, it neglects the landbirds. That is a *class imbalance*.
#
# [A recent paper](https://arxiv.org/abs/2511.07485) ([Mehta, 2025](../book/references.md#mehta2025)) says that these two do equal harm: a correlation of strength $\alpha$ hurts the worst group as much as an imbalance of $(1+\alpha)/(1-\alpha)$ to one. This book is an independent test of that paper.
#
# **The paper's formula gives a floor, and not an equality. Either class can be the rare one, so the formula names two imbalances. The best possible classifier's worst group is never less accurate under the correlation than under the worse of those two, and it can be far more accurate.** Small models, trained on a few hundred rows, kept to that floor on tables and texts. A small network on pictures fell below it in about a third of our problems, and [a linear model can do so too](floor.ipynb#the-floor).

# %% tags=["parameters"]
profile = "laptop"  # smoke, laptop or paper
results = None  # your results folder

# %% [markdown]
# Each dot is a *problem*: a dataset, an attribute such as the background, a strength and a model. We chose them before running any, though many reuse a dataset that we had studied. If the floor always held, no dot would lie below the line.

# %%
from biaseq.book import Section, show, tables
from biaseq.book.loading import load_section
from notebooks.studies import front

store = Section("index", globals()).store
blind_test = load_section("floor", profile, store)
counted = blind_test.rows().query("blind and counts")
blind_test.figure(
    front.floor_figure(counted),
    counted,
    caption="A linear model, a small network and boosted trees, on tables, texts and photographs. Problems whose floor is 15% or less are left out, since it is easy to clear.",
    alt="A scatter plot of the worst group under a spurious correlation against the floor. Nearly all dots lie on or above the diagonal, and many lie far above it.",
)
slack = counted.groupby(counted["visibility"] > 0.9)["slack"].median().reindex([True, False])
show.prose(
    f"Of these {len(counted)} problems, {counted['fails'].sum()} fall more than three points below their floor. "
    f"Where the input shows the attribute plainly, the median problem lies {100 * slack[True]:.1f} points above it. "
    f"Elsewhere it lies {100 * slack[False]:.1f} above."
)

# %% [markdown]
# It also matters which class is rare, which the paper's formula ignores. Here are the birds of our example.

# %%
birds = "dataset == 'waterbirds_redrawn' and architecture == 'linear' and method == 'erm' and alpha == 0.9"
birds = (
    tables.table("strength", profile, store).query(birds).set_index("twin").reindex(["twin", "reversed twin"])
)
spurious, (landbirds_rare, waterbirds_rare) = (
    100 * birds["spurious_worst_group"].max(),
    100 * birds["imbalanced_worst_group"],
)
show.prose(
    f"A linear model's worst group is at {spurious:.0f}% under the correlation, "
    f"at {landbirds_rare:.0f}% when landbirds are rare, and at {waterbirds_rare:.0f}% when waterbirds are."
)

# %% [markdown]
# ## The paper's theorem
#
# The paper defines a model's *bias* as how much its predictions depend on the attribute, such as the background, among examples of one class. Its main theorem says that two problems with nearly equal bias, and with similar inputs, have nearly equal worst groups. **That theorem is false.** One model can have the same bias on two problems that differ only in which examples have which attribute, and very different worst groups.
#
# ## A path of five pages
#
# 1. [The explorer](explorer.ipynb) lets you move a correlation between its two imbalances.
# 2. [The paper's equivalence, as stated](equivalence.ipynb) refutes its theorem, and repairs what can be repaired.
# 3. [The formula is a floor](theorems.ipynb) proves what is true in its place.
# 4. [The floor, tested blind](floor.ipynb) lists our predictions for it, and every one that failed.
# 5. [A verdict on every claim](claims.ipynb) leads from each of the paper's claims to its evidence.
#
# To check the book against the paper, start from [the map](../book/map.md). You can also [change an experiment](../book/guide/editing.md), [audit your own model](audit.ipynb), or [debias it](debias.ipynb).
#
# ## What was not run
#
# Every result is computed when the site is built, or is read from a stored record of a run. Nearly all come from small models, or from a new last layer on a pretrained network. The paper trains a large network for eighty passes over the data. [We did so on two of its datasets](baselines.ipynb#whole-networks), and gave it only one pass over the birds. Four of the paper's benchmarks, CelebA, CivilComments, MetaShift and ImageNet-LT, were not at hand, and smaller stand-ins appear under their own names. [The limits](../book/guide/limits.md) say more.
