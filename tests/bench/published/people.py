"""Fits to people's responses, each by one command. docs/results.md shows the same commands."""

import statistics

from bench import Bench, Result, Run, show

SIX_TYPES = (
    *"--label logcat --response resp --split logstim".split(),
    *"--concept type --online --ignore block,trial".split(),
)


def summarise(result: Result) -> None:
    for name, scores in (("fit", result["total"]), ("held out", result["total"]["held_out"])):
        if scores:
            print(
                f"  {name}: log likelihood {scores['log_likelihood']:.1f},"
                f" R2 {scores['r2']:.3f}, RMSD {scores['rmsd']:.3f}"
            )
    if len(result["fits"]) == 1:
        for each in result["fits"][0]["parameters"]:
            if each["free"]:
                print(
                    f"  {each['name']} {each['value']:.3g} [{each['low']:.3g}, {each['high']:.3g}]"
                )
    print(f"  {result['timing']['seconds']:.0f} s; warnings: {result['warnings']}")


def shepard(bench: Bench) -> None:
    result = bench.job(
        *("fit", "rr_dnf", bench.file("shepard/trials.csv")),
        *("--join", bench.file("shepard/trial_structures.csv")),
        *"--label cat --features x1,x2,x3 --concept subj,prob --online".split(),
        *"--response error --measure error --curve type,block".split(),
    ).result
    summarise(result)
    curves = result["curves"]
    print(f"  curves: R2 {curves['r2']:.3f}, RMSD {curves['rmsd']:.4f}")
    for kind in "123456":
        points = [point for point in curves["points"] if point["series"] == kind]
        people, model = (
            statistics.mean(p[key] for p in points) for key in ("observed", "predicted")
        )
        print(f"  type {kind}: mean error of people {people:.4f}, of the model {model:.4f}")


def continuous(bench: Bench) -> None:
    summarise(
        bench.job(
            *("fit", "rr_dnf", bench.file("continuous/nosofsky_1989.csv")),
            *"--label true_cat --features angle,size --concept condition".split(),
            *"--response obs_cat --out-of N --two-category".split(),
        ).result
    )


def participants(bench: Bench) -> None:
    result = bench.job(
        *("fit", "rr_dnf", bench.file("continuous/conaway_kurtz_2017_e2a.csv")),
        *"--label correctresponse --features F1,F2 --numeric F1,F2".split(),
        *"--by subjectid --online --choice sampling --two-category".split(),
    ).result
    summarise(result)
    for index, name in enumerate(("b", "eta")):
        values = [fit["parameters"][index]["value"] for fit in result["fits"]]
        print(f"  quartiles of {name}:", *(f"{q:.3g}" for q in statistics.quantiles(values)))
    agreement = statistics.median(run["agreement"] for run in result["runs"])
    print(f"  {len(result['fits'])} participants; median agreement with their rule {agreement:.2f}")


def person(bench: Bench) -> None:
    """One person's fit, which should not depend on the seed."""
    show("seed", "b", "log likelihood", "core seconds")
    for seed in bench.seeds(3):
        one = ("--where", "subj=2", "--ignore", "subj", "--seed", seed)
        done = bench.job("fit", "rr_dnf", bench.file("people/six_types.csv"), *SIX_TYPES, *one)
        fit = done.result["fits"][0]
        cells = (fit["parameters"][0]["value"], fit["log_likelihood"], done.core_seconds)
        show(str(seed), *(f"{cell:.2f}" for cell in cells))


def everyone(bench: Bench) -> None:
    table = bench.file("people/six_types.csv")
    result = bench.job("fit", "rr_dnf", table, *SIX_TYPES, "--by", "subj").result
    print(f"  {len(result['fits'])} people")
    summarise(result)


def show_population(done: Run) -> None:
    result = done.result
    for own in (*result["population"], *result["contrasts"]):
        title = own.get("group") or " less ".join(own.get("groups", ()))
        cells = (own.get("median", own.get("difference")), own["low"], own["high"], own["mcse"])
        show(f"{own['name']} {title}", *(f"{cell:.3g}" for cell in cells))
    print(f"  {result['diagnostics']}; {done.megabytes:.0f} MB")
    summarise(result)


def population(bench: Bench) -> None:
    table = bench.file("people/six_types.csv")
    show_population(bench.job("fit", "rr_dnf", table, *SIX_TYPES, "--by", "subj", "--hierarchical"))


def aliens(bench: Bench) -> None:
    study = (
        *("rr_dnf", bench.file("people/aliens.csv"), "--label", "category", "--online"),
        *"--split stimulus:1..5 --no-feedback test=1".split(),
        *("--features", ",".join(f"stimulus{i}" for i in range(1, 6))),
    )
    people = "--concept session --by condition,subject --hierarchical --between condition"
    show_population(bench.job("fit", *study, *people.split()))
    rivals = "--concept condition,subject,session --hold-out-by condition,subject --baselines all"
    done = bench.job("compare", *study, *rivals.split())
    for model in done.result["models"]:
        held = model["held_out"]
        cells = (held["log_likelihood"], held["difference"], held["difference_se"])
        show(model["name"], *(f"{cell:.0f}" for cell in cells))
    print(f"  {done.seconds:.0f} s; {done.megabytes:.0f} MB; warnings: {done.result['warnings']}")


def weights(bench: Bench) -> None:
    summarise(
        bench.job(
            *("fit", "first_order", bench.file("sets/responses.csv")),
            *"--concept concept --context set_number --features shape,color,size --online".split(),
            *"--response n_yes --against n_no --likelihood noisy_labels".split(),
            *"--free weights,bias,gamma --weight-spread 0.25 --hold-out 0.5 --budget 0.5".split(),
        ).result
    )
