"""Model formulas in statnet's syntax: the parser, covariate lookup and the term registry."""
