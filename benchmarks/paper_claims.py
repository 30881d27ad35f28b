"""The figures of `docs/paper.md`, from the shipped results."""

import sjade
from sjade import analysis
from sjade.analysis.comparison import totals
from sjade.analysis.labels import models_and_sizes
from sjade.analysis.paper import PRINTED_SIGNS, PROBLEMS
from sjade.studies.shipped import archive_sweep

paper, models, archives = (
    sjade.load_results(name, added=False) for name in ("paper", "models", "archives")
)

table = analysis.table_one(models)
print(table.iloc[-1].to_string(), table.caption, sep="\n")
compared = analysis.compare(models).set_index("problem")
for model, printed in PRINTED_SIGNS.items():
    ours = compared[compared["method"] == model].loc[PROBLEMS].assign(paper=list(printed))
    opposite = ours.index[(ours["sign"] + ours["paper"]).isin(["+-", "-+"])]
    print(f"\n{model}: {(ours['sign'] == ours['paper']).sum()} signs agree; opposite:", *opposite)
    print(ours.query("sign != paper")[["sign", "paper", "median", "baseline_median", "p"]])
pair = paper.select(["jade", "jade-knn"])
print("\nkNN at 1,000 evaluations:", totals(analysis.compare(pair, budget=1000)["sign"]))
print(models.runs.groupby("method")[["share_evaluated", "seconds"]].mean().round(3))

for presets in (["jade-knn"], ["jade-rf", "jade-xgboost", "jade-svr"]):
    results = archive_sweep(paper, archives, *presets)
    print(
        "",
        analysis.archive_table(results).to_string(),
        analysis.archive_table(results).caption,
        sep="\n",
    )
    medians = results.final.groupby(["problem", "method"])["error"].median().unstack().loc[PROBLEMS]
    medians = medians.drop(columns="jade").rename(columns=models_and_sizes(results))
    for model in dict.fromkeys(model for model, _ in medians):
        by_size = medians[[key for key in medians if key[0] == model]].rename(
            columns=lambda key: key[1]
        )
        by_size = by_size.sort_index(axis=1)
        print(model, "mean rank by size:", by_size.rank(axis=1).mean().round(1).to_dict())
        print("  best size:", by_size.loc[["F15", "F16", "F23"]].idxmin(axis=1).to_dict())

signs = analysis.compare(models).pivot(index="problem", columns="method", values="sign")
print("\nOther models where kNN loses:", signs[signs["jade-knn"] == "-"], sep="\n")
