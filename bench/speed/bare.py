"""Bare pandas as one of the systems. It has no model: its questions are the code itself."""

import contextlib
import io

import pandas as pd


def start(file):
    names = {"df": pd.read_csv(file)}

    def ask(code):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(code, names)
        return {"text": printed.getvalue()}

    return ask
