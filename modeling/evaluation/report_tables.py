"""The tables of an evaluation, laid out as the two papers have theirs."""

from collections.abc import Mapping, Sequence

from modeling.common.errors import InputError
from modeling.common.phrasing import NO_FIGURE, counted, decimal, p_value
from modeling.common.settings import ALPHA
from modeling.evaluation.pseudo_venues import PseudoVenue
from modeling.evaluation.report import DATASET, Comparison, Figure, Report, Statistics
from modeling.evaluation.tables import Cell, Layout, ResultTable
from modeling.evaluation.trials import CHANCE, Trial
from modeling.files.reviews import Venue

_TESTS = "p_against_chance", "p_against_best"
_STATISTICS = {  # with their decimal places
    "venues": ("Venues or cities", 0),
    "items_per_venue": ("Mean items of each", 1),
    "reviews": ("Reviews", 0),
    "mentions": ("Mentions of items", 0),
    "sentiment_distance": ("Mean distance from an item to a positive word", 3),
}


def name_of(venue: Venue) -> str:
    return venue.name or venue.venue_id


def _highest(values: Mapping[str, float]) -> set[str]:
    """As they are printed, so that equal figures look alike. Chance is no contender."""
    shown = {scheme: round(value, 3) for scheme, value in values.items() if scheme != CHANCE}
    top = max(shown.values(), default=0)
    return {scheme for scheme, value in shown.items() if value == top}


def figure_cells(values: Mapping[str, float]) -> list[Cell]:
    highest = _highest(values)
    return [Cell(decimal(value), scheme in highest) for scheme, value in values.items()]


def mean_and_deviation(figure: Figure) -> str:
    deviation = "" if figure.deviation is None else f" ({decimal(figure.deviation)})"
    return decimal(figure.mean) + deviation


def interval_text(interval: Sequence[float] | None) -> str:
    return " to ".join(map(decimal, interval)) if interval else NO_FIGURE


def summary_table(report: Report) -> ResultTable:
    """The first paper's Tables 10 and 11."""
    highest = {
        name: _highest({scheme: own[name].mean for scheme, own in report.schemes.items()})
        for name in report.metrics
    }
    rows, laid_out = [], []
    for scheme, figures in report.schemes.items():
        cells = [Cell(report.label(scheme) + " (fitted on these)" * (scheme in report.fitted))]
        for name, one in figures.items():
            ends, tests = one.interval or (None, None), (one.p_against_chance, one.p_against_best)
            rows.append((scheme, name, one.mean, one.deviation, *ends, *tests))
            cells.append(Cell(mean_and_deviation(one), scheme in highest[name]))
        laid_out.append(cells)
    brackets = ", with standard deviations in brackets" * (report.unit_count > 1)
    return ResultTable(
        "summary",
        "Results by scheme",
        f"Means over {counted(report.unit_count, report.unit)}{brackets}. "
        "The highest scheme is bold.",
        ["scheme", "measure", "mean", "deviation", "low", "high", *_TESTS],
        rows,
        Layout(["Scheme", *report.metrics.values()], laid_out),
    )


def is_clear(comparison: Comparison) -> bool:
    return comparison.p_holm is not None and comparison.p_holm <= ALPHA


def comparisons_table(report: Report, measure: str | None = None) -> ResultTable:
    found = [one for one in report.comparisons if measure in (None, one.measure)]
    by_dataset = report.unit == DATASET

    def row(one: Comparison) -> tuple[object, ...]:
        ends, tests = one.interval or (None, None), (one.p_wilcoxon, one.p, one.p_holm)
        return one.measure, one.first, one.second, one.difference, *ends, *tests

    def cells(one: Comparison) -> list[Cell]:
        texts = [report.metrics[one.measure]] * (measure is None)
        texts += [report.label(one.first), report.label(one.second), decimal(one.difference)]
        texts += [interval_text(one.interval), *[p_value(one.p_wilcoxon)] * by_dataset]
        return [*map(Cell, texts), Cell(p_value(one.p)), Cell(p_value(one.p_holm), is_clear(one))]

    named = ["Measure"] * (measure is None) + ["Scheme", "Against"]
    tests = ["Wilcoxon’s p"] + ["Student’s p"] * by_dataset
    last = "Student’s" if by_dataset else "Wilcoxon’s"
    pairs = counted(len(report.comparisons) // len(report.metrics), "pair")
    return ResultTable(
        "comparisons",
        "Every two schemes",
        f"Paired tests over {counted(report.unit_count, report.unit)}. Holm’s p corrects {last} "
        f"for {pairs} of schemes, and is bold up to {ALPHA}."
        + " Student’s p is raised to allow for the reviews that datasets share."
        * by_dataset,
        ["measure", "first", "second", "difference", "low", "high", "p_wilcoxon", "p", "p_holm"],
        list(map(row, found)),
        Layout(
            [*named, "Difference", "95% interval", *tests, "Holm’s p"],
            list(map(cells, found)),
            len(named),
        ),
    )


def units_table(
    report: Report, measure: str | None = None, places: Sequence[int] | None = None
) -> ResultTable:
    """Each dataset's, venue's or city's values, or those at some `places` of `report.units`."""
    places = range(report.unit_count) if places is None else places
    measures = [measure] if measure else list(report.metrics)
    by_dataset = report.unit == DATASET
    rows, laid_out = [], []
    for place in places:
        key, name = report.units[place]
        about = [int(key)] if by_dataset else [key, name]
        for scheme, own in report.schemes.items():
            rows.append((*about, scheme, *(own[one].values[place] for one in measures)))

    def lay_out(name: str, one: str, values: Mapping[str, float], *, bold: bool = False) -> None:
        named = [Cell(report.metrics[one])] * (measure is None)
        laid_out.append([Cell(name, bold), *named, *figure_cells(values)])

    for one in measures:
        figures = {scheme: own[one] for scheme, own in report.schemes.items()}
        for place in places:
            key, name = report.units[place]
            values = {scheme: figure.values[place] for scheme, figure in figures.items()}
            lay_out(key if by_dataset else name, one, values)
        lay_out("Mean", one, {scheme: each.mean for scheme, each in figures.items()}, bold=True)
    named = [report.unit.capitalize()] + ["Measure"] * (measure is None)
    return ResultTable(
        f"{report.unit}s",
        f"Results by {report.unit}",
        "The highest scheme in each row is bold.",
        [*(["dataset"] if by_dataset else ["venue_id", "venue_name"]), "scheme", *measures],
        rows,
        Layout([*named, *map(report.label, report.schemes)], laid_out, len(named)),
    )


def values_at(report: Report, trial: Trial, place: int, measure: str) -> dict[str, float]:
    return {scheme: trial.values[scheme][measure][place] for scheme in report.order}


def pseudo_venues_table(report: Report, trials: Sequence[Trial]) -> ResultTable:
    rows, laid_out = [], []
    for dataset, trial in enumerate(trials, start=1):
        for place, (host, donor, _) in enumerate(trial.pseudo_venues):
            for scheme in report.order:
                values = (trial.values[scheme][name][place] for name in report.metrics)
                rows.append((dataset, place + 1, *host, *donor, scheme, *values))
            names = map(Cell, (str(dataset), f"{name_of(host)}, with {name_of(donor)}"))
            main = values_at(report, trial, place, report.headline)
            laid_out.append([*names, *figure_cells(main)])
    sides = [f"{side}_{part}" for side in ("host", "donor") for part in ("id", "name", "category")]
    return ResultTable(
        "pseudo-venues",
        f"{report.metrics[report.headline]} by pseudo-venue",
        "The highest scheme in each row is bold.",
        ["dataset", "pseudo_venue", *sides, "scheme", *report.metrics],
        rows,
        Layout(["Dataset", "Pseudo-venue", *map(report.label, report.order)], laid_out, 2),
    )


def pseudo_venue_at(trial: Trial, number: int) -> PseudoVenue:
    if not 1 <= number <= (count := len(trial.pseudo_venues)):
        raise InputError(f"The pseudo-venue must be from 1 to {count:,}, not {number}.")
    return trial.pseudo_venues[number - 1]


def pseudo_venue_table(report: Report, trial: Trial, dataset: int, number: int) -> ResultTable:
    """The first paper's Table 9. Its rows also have each scheme's ranks."""
    host, donor, reviews = pseudo_venue_at(trial, number)
    schemes = [scheme for scheme in report.order if scheme != CHANCE]
    rows, laid_out = [], []
    for source, planted in ((donor, True), (host, False)):
        own = [(place, one) for place, one in enumerate(reviews) if one.planted == planted]
        kind = f"{len(own)} planted" if planted else f"{len(own)} of its own"
        category = f" ({source.category})" if source.category else ""
        laid_out.append([Cell(f"{name_of(source)}{category}: {kind}", bold=True)])
        for place, review in own:
            ranks = (trial.ranks[scheme][number - 1][place] for scheme in schemes)
            rows.append((review.review_id, planted, *source, review.text, *ranks))
            laid_out.append([Cell(review.text)])
    return ResultTable(
        f"pseudo-venue-{dataset}-{number}",
        f"Pseudo-venue {number} of dataset {dataset}",
        "It is made of the reviews of two venues.",
        ["review_id", "planted", "venue_id", "venue_name", "category", "text"]
        + [f"rank_{scheme}" for scheme in schemes],
        rows,
        Layout(["Reviews"], laid_out, wraps=True),
    )


def statistics_table(statistics: Statistics) -> ResultTable:
    """The second paper's table of datasets."""

    def written(value: float | None, places: int) -> str:
        return NO_FIGURE if value is None else f"{value:,.{places}f}"

    return ResultTable(
        "statistics",
        "Dataset statistics",
        "Distances are in words, without stop words and rare words.",
        ["statistic", "value"],
        [(name, statistics[name]) for name in _STATISTICS],
        Layout(
            ["Statistic", "Value"],
            [
                [Cell(label), Cell(written(statistics[name], places))]
                for name, (label, places) in _STATISTICS.items()
            ],
        ),
    )
