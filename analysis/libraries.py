"""Tell from its text whether code needs SciPy, statsmodels, scikit-learn or seaborn."""

import ast
import warnings

# The four, and those of their dependencies that scripts import too.
PACKAGES = {"joblib", "patsy", "scipy", "seaborn", "sklearn", "statsmodels"}

# Names that models use without importing them.
ALIASES = {
    "scipy": "scipy",
    "sm": "statsmodels.api",
    "smf": "statsmodels.formula.api",
    "sns": "seaborn",
    "stats": "scipy.stats",
}

# The pandas methods that call SciPy when given one of these words.
DENSITIES = {"density", "kde"}
CURVES = """
    akima barycentric cubic cubicspline from_derivatives krogh nearest pchip piecewise_polynomial
    polynomial quadratic slinear spline zero
""".split()  # noqa: SIM905
OPTIONS = {"corr": {"kendall"}, "corrwith": {"kendall", "spearman"}, "interpolate": set(CURVES)}


def needs_science(code: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):  # they would quote the code in the log
            nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False  # the ordinary job reports it
    # From the whole code, as an option may reach its call through a variable.
    words = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    aliases = {n.id for n in nodes if isinstance(n, ast.Name)} & ALIASES.keys()
    return (
        any(name.partition(".")[0] in PACKAGES for node in nodes for name in _imported(node))
        or bool(aliases.difference(map(_bound, nodes)))
        or any(_calls_scipy(node, words) for node in nodes if isinstance(node, ast.Call))
    )


def _imported(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    return [node.module or ""] if isinstance(node, ast.ImportFrom) else []


def _bound(node: ast.AST) -> str | None:
    """The name to which this gives a meaning of the code's own."""
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return name
        case ast.FunctionDef() | ast.ClassDef():
            return node.name
        case ast.alias():
            return node.asname or node.name
    return None


def _calls_scipy(call: ast.Call, words: set[str]) -> bool:
    """Whether pandas would import SciPy for this call."""
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    if name in ("plot", "scatter_matrix"):
        kind = given.get("kind") or given.get("diagonal")
        return kind is not None and bool(DENSITIES & _texts(kind, words))
    if name == "corr" and (call.args or "other" in given) and "spearman" in words:
        return True  # two Series: a whole frame is ranked without SciPy
    return name in DENSITIES or "win_type" in given or bool(words & OPTIONS.get(name, set()))


def _texts(value: ast.expr, words: set[str]) -> set[str]:
    """What an argument may be."""
    return {str(value.value)} if isinstance(value, ast.Constant) else words
