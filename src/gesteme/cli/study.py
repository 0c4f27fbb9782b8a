"""`gesteme study`."""

from enum import StrEnum
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gesteme.cli.evaluate import Cv, Seed
from gesteme.cli.options import (
    DatasetPath,
    Jobs,
    Json,
    Param,
    Read,
    Scheduler,
    make_recognizer,
    parse_value,
    read_dataset,
)
from gesteme.cli.output import print_json, print_table, progress_bar
from gesteme.cluster import on_cluster
from gesteme.errors import GestemeError

if TYPE_CHECKING:
    from gesteme.evaluation.studies import GridCell, SubsetRow
    from gesteme.recipes.projections import PrincipalComponents


class Kind(StrEnum):
    grid = "grid"
    joints = "joints"
    components = "components"


def study(
    kind: Annotated[Kind, typer.Argument(metavar="grid|joints|components")],
    dataset: DatasetPath,
    cv: Cv = None,
    param: Param = None,
    subset: Annotated[
        list[str] | None,
        typer.Option("--subset", metavar="1,2,5", help="For joints: angles to try instead of the usual. Repeatable."),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    read: Read = None,
    as_json: Json = False,
) -> None:
    """Explore the angles recipe: features against states, the joints that need tracking, or principal components."""
    from gesteme.evaluation import studies
    from gesteme.recipes.angles import Angles, angle_numbers

    if subset and kind is not Kind.joints:
        raise GestemeError("--subset is for `study joints`; here, use --param subset=1,2,5")
    model = make_recognizer("angles", param)
    assert isinstance(model.recipe, Angles)
    named = {setting.partition("=")[0].strip() for setting in param or ()}
    subsets = {text: angle_numbers(parse_value(text)) for text in subset} if subset else None
    data = read_dataset(dataset, read)
    if kind is Kind.components:
        _show_components(*studies.feature_components(data, model.recipe), as_json)
        return
    with on_cluster(scheduler), progress_bar("Testing") as progress:
        options: dict[str, Any] = {"model": model, "seed": seed, "jobs": jobs, "progress": progress}
        if kind is Kind.grid:
            # A parameter that is given is held fixed, not varied.
            options |= {name: [getattr(model.recipe, name)] for name in named & {"features", "pca", "states"}}
            cells = studies.angles_grid(data, cv, **options)
        else:
            rows = studies.subset_study(data, cv, subsets=subsets, **options)
    if kind is Kind.grid:
        _show_grid(cells, as_json)
    else:
        _show_subsets(rows, studies.fewest_joints(rows), as_json)


def _show_grid(cells: list["GridCell"], as_json: bool) -> None:
    if as_json:
        print_json([{**cell._asdict(), "rate": cell.rate._asdict()} for cell in cells])
        return
    states = dict.fromkeys(f"states={cell.states}" for cell in cells)
    lines = groupby(cells, key=lambda cell: (cell.features, cell.pca or "all"))
    print_table(["features", "pca", *states], [[*key, *(cell.rate for cell in line)] for key, line in lines])


def _show_subsets(rows: list["SubsetRow"], fewest: "SubsetRow", as_json: bool) -> None:
    if as_json:
        subsets = [{**row._asdict(), "rate": row.rate._asdict()} for row in rows]
        print_json({"subsets": subsets, "track": fewest.joints})
        return
    lines = [[row.name, ",".join(map(str, row.angles)), len(row.joints), row.rate] for row in rows]
    print_table(["subset", "angles", "joints", "rate"], lines)
    print(f"\nThe fewest joints within 2 points of the best: {', '.join(fewest.joints)}")
    print(f"Use them with: --recipe angles --param subset={','.join(map(str, fewest.angles))}")


def _show_components(names: tuple[str, ...], components: "PrincipalComponents", as_json: bool) -> None:
    correlations = dict(zip(names, components.correlations.tolist(), strict=True))
    if as_json:
        print_json({"shares": components.shares.tolist(), "correlations": correlations})
        return
    shares = ["share of variance", *(f"{share:.1%}" for share in components.shares)]
    lines = [[name, *(f"{value:+.2f}" for value in values)] for name, values in correlations.items()]
    print_table(["component", *map(str, range(1, len(names) + 1))], [shares, *lines])
