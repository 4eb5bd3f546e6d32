# /// script
# dependencies = ["statsmodels", "pandas", "jinja2", "matplotlib", "weasyprint"]
# ///
"""The untuned script an analyst would write with the same libraries: 10 figures and 6 tables.

usage: plain_report.py DATA.csv OUT.pdf [COPIES]    (columns: id, response, predictors)
COPIES repeats the report in one process, as a loop over groups would.
"""

import io
import sys

import jinja2
import matplotlib.pyplot as plt
import pandas as pd
import statsmodels.api as sm
from weasyprint import HTML

PAGE = """<style>@page{size:A4;margin:20mm;@bottom-center{content:counter(page)}} body{font:10pt sans-serif}
table{width:100%;border-collapse:collapse;font-size:8pt} td,th{border-bottom:.5pt solid #ccc;padding:2pt}
svg{width:49%;height:auto}</style><h1>Regression report</h1>
{% for figure in figures %}{{ figure }}{% endfor %}
{% for title, table in tables.items() %}<h2>{{ title }}</h2>{{ table.round(4).to_html(border=0) }}{% endfor %}"""


def figure(xlabel, ylabel, draw):
    fig, ax = plt.subplots(figsize=(3.3, 2.5))
    draw(ax)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    fig.tight_layout()
    text = io.StringIO()
    fig.savefig(text, format="svg")
    plt.close(fig)
    return text.getvalue()[text.getvalue().index("<svg") :]


def scatter(x, y, fit):
    def draw(ax):
        band = fit.get_prediction().summary_frame().assign(x=x.to_numpy()).sort_values("x")
        ax.fill_between(band.x, band.mean_ci_lower, band.mean_ci_upper, alpha=0.2)
        ax.plot(band.x, band["mean"])
        ax.scatter(x, y, s=12)

    return figure(x.name, y.name, draw)


def report(source, target):
    data = pd.read_csv(source, index_col=0)
    y, X = data.iloc[:, 0], data.iloc[:, 1:]
    model = sm.OLS(y, sm.add_constant(X)).fit()
    simple = {name: sm.OLS(y, sm.add_constant(X[name])).fit() for name in X}
    rows = model.get_influence().summary_frame()[["hat_diag", "student_resid", "cooks_d"]]
    figures = [scatter(X[name], y, fit) for name, fit in simple.items()] + [
        figure(y.name, "Count", lambda ax: ax.hist(y)),
        figure("Correlation", "", lambda ax: ax.pcolormesh(data.corr())),
        figure(
            "Coefficient",
            "",
            lambda ax: ax.errorbar(model.params, range(len(model.params)), xerr=2 * model.bse, fmt="o"),
        ),
        figure("Fitted", "Residual", lambda ax: ax.scatter(model.fittedvalues, model.resid)),
        figure("Normal quantile", "Residual", lambda ax: sm.qqplot(model.resid, line="s", ax=ax)),
        figure("Row", "Cook's distance", lambda ax: ax.bar(range(len(rows)), rows.cooks_d)),
    ]
    tables = {
        "Summary": data.describe().T,
        "Simple regressions": pd.DataFrame({name: [*fit.params, fit.rsquared] for name, fit in simple.items()}).T,
        "Coefficients": model.summary2().tables[1],
        "Variance": pd.DataFrame({"SS": [model.ess, model.ssr], "df": [model.df_model, model.df_resid]}),
        "Rows": rows.assign(fitted=model.fittedvalues, residual=model.resid),
        "Data": data,
    }
    HTML(string=jinja2.Template(PAGE).render(figures=figures, tables=tables)).write_pdf(target)


if __name__ == "__main__":
    for _ in range(int(sys.argv[3]) if len(sys.argv) > 3 else 1):
        report(sys.argv[1], sys.argv[2])
