"""Helpers that construct explorers and simulate the browser's messages."""

import ast
import doctest
import inspect
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd

import netlab as nl
from netlab.explore.controls import ActorSelection, ClickEditor, Selector, Switch

EXPLORERS = sorted(set(nl.explore.__all__) - {"Explorer", "choice", "slider", "switch"})
MODULES = {"nl": nl, "nx": nx, "np": np, "pd": pd}
MAX_SIMULATED_TOOLS = 3


def make_explorer(name, *args, **kwargs):
    """Return the explorer, and a namespace in which each argument has its parameter's name."""
    arguments = inspect.signature(getattr(nl.explore, name)).bind(*args, **kwargs).arguments
    namespace = MODULES | arguments
    keywords = ", ".join(f"{parameter}={parameter}" for parameter in arguments)
    return eval(f"nl.explore.{name}({keywords})", namespace), namespace


def make_example_explorer(name):
    """Call `make_explorer` with the arguments in the explorer's doctest."""
    namespace = MODULES | {"make_explorer": make_explorer}
    for example in doctest.DocTestParser().get_examples(getattr(nl.explore, name).__doc__):
        for node in ast.walk(ast.parse(example.source)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == f"nl.explore.{name}":
                node.func = ast.Name("make_explorer")
                node.args.insert(0, ast.Constant(name))
                return eval(ast.unparse(node), namespace)
        exec(example.source, namespace)
    raise AssertionError(f"The doctest of {name} does not call nl.explore.{name}.")


def make_upload(name, content):
    return {"name": name, "content": content.encode() if isinstance(content, str) else content}


def list_corner_settings(explorer, max_count=64):
    """Return combinations of each slider's extremes and each switch's values, for each menu option.

    They are subsampled to at most about `max_count`.
    """
    extremes = {}
    menus = {}
    for name, control in explorer.controls.items():
        if isinstance(control, Switch):
            extremes[name] = [False, True]
        elif isinstance(control, Selector):
            if control.control_type == "slider" or control.selects_actor:
                extremes[name] = [control.values[0], control.values[-1]]
            else:
                menus[name] = control.values
    corners = [dict(zip(extremes, values, strict=True)) for values in product(*extremes.values())]
    menu_defaults = {name: values[0] for name, values in menus.items()}
    menu_changes = [{}] + [{name: value} for name, values in menus.items() for value in values[1:]]
    settings = [menu_defaults | change | corner for change in menu_changes for corner in corners]
    stride = 1 + len(settings) // (max_count + 1)
    return settings[::stride]


def simulate_clicks(explorer):
    """Send the browser's message for one use of each edit tool, and yield after each."""
    for name, control in explorer.controls.items():
        if not isinstance(control, ClickEditor | ActorSelection):
            continue
        actor_ids = [index for layer in explorer.scene.layers for index in layer.get("actor", [])]
        tools = control.to_message(explorer.scene)["tools"][:MAX_SIMULATED_TOOLS]
        for tool_index, tool in enumerate(tools):
            if tool["pair"]:
                clicked_ids = [actor_ids[0], actor_ids[-1]]
            else:
                clicked_ids = [actor_ids[tool_index % len(actor_ids)]]
            payload = {"tool": tool_index, "actors": clicked_ids}
            explorer.handle_message({"name": name, "action": payload})
            yield
