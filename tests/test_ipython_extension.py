"""Loading and unloading netlab's changes to an IPython shell. Each test has its own process."""

import subprocess
import sys

PRELUDE = """
from IPython import InteractiveShell
from traitlets.config import Config

shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
shell.kernel = None  # The attribute by which netlab recognizes a notebook.

def print_state():
    print(shell.display_formatter.format(...)[0] == {}, shell.custom_exceptions)
"""


def run_in_shell(code):
    return subprocess.check_output([sys.executable, "-c", PRELUDE + code], text=True).splitlines()


def test_unload_reverts_what_import_loaded():
    code = """
import netlab
print_state()
shell.run_line_magic("unload_ext", "netlab.ipython_extension")
print_state()
"""
    assert run_in_shell(code) == ["True (<class 'KeyboardInterrupt'>,)", "False ()"]


def test_users_exception_handler_survives_load_and_unload():
    code = """
shell.set_custom_exc((KeyError,), lambda *arguments, **options: None)
import netlab
print_state()
shell.run_line_magic("unload_ext", "netlab.ipython_extension")
print_state()
"""
    assert run_in_shell(code) == ["True (<class 'KeyError'>,)", "False (<class 'KeyError'>,)"]
