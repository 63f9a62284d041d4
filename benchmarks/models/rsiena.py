"""Fit a stochastic actor-oriented model with RSiena, which must be installed in R."""

import pandas as pd

import netlab as nl
from benchmarks.rscript import evaluate_in_r
from netlab.models.formula.parser import parse_formula

STRUCTURAL_ZERO = 10  # RSiena's code for a tie that cannot exist.

FIT_TEMPLATE = """{{
  M <- lapply(M, function(m) replace(m, is.nan(m), NA))
  stack_waves <- function(i) simplify2array(M[i])
  groups <- list({groups})
  data <- if (length(groups) == 1) groups[[1]] else sienaGroupCreate(groups)
  effects <- getEffects(data, nintn=10, behNintn=10)
  effects$include[effects$type != "rate"] <- FALSE
  rows <- c()
  for (term in list({effects})) {{
    is_candidate <- effects$name == term[[1]][1] & effects$type == "eval"
    factor_rows <- c()
    for (e in term) {{
      row <- which(is_candidate & effects$shortName == e[2] & effects$interaction1 == e[3] &
                   effects$interaction2 == "")[1]
      if (e[4] != "") effects$parm[row] <- as.numeric(e[4])
      factor_rows <- c(factor_rows, row)
    }}
    if (length(term) > 1) {{
      is_unused <- effects$shortName %in% c("unspInt", "behUnspInt") & !effects$include
      row <- which(is_candidate & is_unused)[1]
      effects[row, paste0("effect", seq_along(term))] <- as.list(effects$effectNumber[factor_rows])
    }}
    effects$include[row] <- TRUE
    rows <- c(rows, row)
  }}
  rates <- which(effects$include & effects$basicRate)
  ties <- effects$name == "ties"
  order <- match(c(rates[ties[rates]], rows[ties[rows]], rates[!ties[rates]], rows[!ties[rows]]),
                 which(effects$include))
  # setup_code may change the centring, which the targets must not reflect.
  targets <- if ({has_setup_code}) rowSums(RSiena:::getTargets(data, effects))
  {setup_code}
  start_time <- proc.time()
  fit <- NULL
  for (seed in 1:6) {{
    algorithm <- sienaAlgorithmCreate(projname=NULL, seed=seed{options})
    fit <- siena07(algorithm, data=data, effects=effects, prevAns=fit, batch=TRUE, silent=TRUE)
    if (fit$tconv.max < 0.2 && max(abs(fit$tconv)) < 0.1) break
  }}
  if (is.null(targets)) targets <- fit$targets
  c(c(fit$rate, fit$theta)[order], c(fit$vrate, fit$se)[order], targets[order],
    rep(c(fit$tconv.max, sum((proc.time() - start_time)[1:2])), each=length(order)))
}}"""


def fit_rsiena(
    waves,
    formula,
    behaviour=None,
    influence=None,
    covariates=None,
    within=None,
    options="",
    setup_code="",
):
    """Return RSiena's table, in netlab's row order, and its seconds. Restart until it converges.

    `within` is an attribute's name. The table's `cpu_seconds` are those of the estimation alone.
    """
    used_covariates = {}
    terms = []
    for dependent, effect_formula in [("ties", formula), (behaviour, influence)]:
        for calls in parse_formula(effect_formula) if effect_formula else []:
            factors = []
            for call in calls:
                (argument,) = call.arguments or [""]
                name = argument if isinstance(argument, str) else ""
                parameter = "" if isinstance(argument, str) else argument
                uses_ties = dependent != "ties" and call.name not in ("linear", "quad", "effFrom")
                interaction = "ties" if uses_ties else name
                factors.append(f'c("{dependent}", "{call.name}", "{interaction}", "{parameter}")')
                if name and name != behaviour:
                    used_covariates[name] = covariates.get(name) if covariates else None
            terms.append(f"list({', '.join(factors)})")
    group_by_actor = {
        actor: attributes.get(within) for G in waves for actor, attributes in G.nodes(data=True)
    }
    matrices = []
    groups = []
    for group in sorted(set(group_by_actor.values())):
        actors = [actor for actor, name in group_by_actor.items() if name == group]
        groups.append(format_data_call(waves, actors, behaviour, used_covariates, matrices))
    code = FIT_TEMPLATE.format(
        groups=", ".join(groups),
        effects=", ".join(terms),
        options=options,
        setup_code=setup_code,
        has_setup_code="TRUE" if setup_code else "FALSE",
    )
    values, seconds = evaluate_in_r(code, *matrices, package="RSiena")
    columns = ["estimate", "std_error", "target", "overall_ratio", "cpu_seconds"]
    return pd.DataFrame(values.reshape(len(columns), -1).T, columns=columns), seconds


def format_data_call(waves, actors, behaviour, covariates, matrices):
    """Return R's sienaDataCreate call for `actors`, and append the data that it reads to `matrices`.

    `covariates` maps each name to a dyadic covariate, or to None for an attribute.
    """

    def add_matrices(tables):
        """Append `tables` to the inputs, and return their index range in R's list M."""
        matrices.extend(tables)
        return f"{len(matrices) - len(tables) + 1}:{len(matrices)}"

    def add_networks(graphs):
        return add_matrices(
            [
                nl.to_matrix(G).reindex(index=actors, columns=actors, fill_value=STRUCTURAL_ZERO)
                for G in graphs
            ]
        )

    def get_attribute_table(name):
        """Return an actor-by-wave table of floats, with strings replaced by category codes."""
        table = pd.DataFrame([dict(G.nodes(data=name)) for G in waves]).T.reindex(actors)
        values = table.stack().dropna()
        if isinstance(values.iloc[0], str):
            table = table.map({value: code for code, value in enumerate(values.unique())}.get)
        return table.astype(float)

    def add_covariate(name):
        """Append a covariate's data to the inputs, and return its R constructor call."""
        dyadic_covariate = covariates.get(name)
        if isinstance(dyadic_covariate, list):
            return f"varDyadCovar(stack_waves({add_networks(dyadic_covariate)}))"
        if dyadic_covariate is not None:
            return f"coDyadCovar(M[[{add_networks([dyadic_covariate])}]])"
        table = get_attribute_table(name)
        if table.nunique(axis=1).max() == 1:
            return f"coCovar(M[[{add_matrices([table.max(axis=1)])}]][, 1])"
        return f"varCovar(M[[{add_matrices([table])}]])"

    variables = {"ties": f"sienaDependent(stack_waves({add_networks(waves)}))"}
    if behaviour:
        index = add_matrices([get_attribute_table(behaviour)])
        variables[behaviour] = f'sienaDependent(M[[{index}]], type="behavior")'
    variables |= {name: add_covariate(name) for name in covariates}
    return f"sienaDataCreate({', '.join(f'{name}={call}' for name, call in variables.items())})"
