"""Calls to R's blockmodeling package."""

from benchmarks.rscript import evaluate_in_r

R_BLOCK_TYPES = {
    "null": "nul",
    "complete": "com",
    "regular": "reg",
    "row-regular": "rre",
    "column-regular": "cre",
}


def format_block_options(blocks):
    if blocks == "squares":
        return 'approaches="hom", homFun="ss", blocks="com"'
    block_types = ", ".join(f'"{R_BLOCK_TYPES[block]}"' for block in blocks)
    return f'approaches="bin", blocks=c({block_types})'


def fit_r_blockmodel(matrices, k, blocks, start_count):
    """Return the minimum error of optRandomParC on one or more relations, and its seconds."""
    data = "M[[1]]" if len(matrices) == 1 else "simplify2array(M)"
    options = format_block_options(blocks)
    call = f"optRandomParC({data}, {k}, {options}, rep={start_count}, printRep=0)"
    (error,), seconds = evaluate_in_r(f"min({call}$err)", *matrices, package="blockmodeling")
    return error, seconds
