"""Evaluate R expressions on matrices. Rscript must be on PATH."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np


def has_r_package(package):
    if not shutil.which("Rscript"):
        return False
    command = ["Rscript", "-e", f"library({package})"]
    return subprocess.run(command, capture_output=True).returncode == 0


def evaluate_in_r(expression, *matrices, package="stats"):
    """Return the values of `expression` and its seconds. It sees `matrices` as M[[1]], M[[2]], …"""
    with tempfile.TemporaryDirectory() as directory:
        for index, matrix in enumerate(matrices, start=1):
            np.savetxt(Path(directory, f"{index}.txt"), matrix)
        code = f"""
        suppressMessages(library({package})); set.seed(1)
        M <- lapply(1:{len(matrices)}, function(i) unname(as.matrix(read.table(paste0(i, ".txt")))))
        seconds <- system.time(result <- {expression})[["elapsed"]]
        writeLines(sprintf("%.15g", c(seconds, result)), "result.txt")
        """
        subprocess.run(
            ["Rscript", "-e", code], cwd=directory, check=True, stdout=subprocess.DEVNULL
        )
        seconds, *values = np.genfromtxt(Path(directory, "result.txt"))
    return np.array(values), seconds
