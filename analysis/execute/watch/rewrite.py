"""Rewrite a script so that its calls, look-ups and operators go through the hooks of a Watch."""

import ast

WATCH = "<watch>"  # no script can spell it
NEED_THEIR_CALLER = {"dir", "eval", "exec", "globals", "locals", "super", "vars"}
OPERATORS = {
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
    ast.BitAnd: "and_", ast.BitOr: "or_", ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul",
    ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.Pow: "pow",
}  # fmt: skip


def watched(tree: ast.Module) -> ast.Module:
    return ast.fix_missing_locations(_Rewriter().visit(tree))  # type: ignore[no-any-return]


def _hook(name: str, like: ast.AST, *args: ast.expr | str) -> ast.Call:
    given = [ast.Constant(arg) if isinstance(arg, str) else arg for arg in args]
    hook = ast.Attribute(ast.Name(WATCH, ast.Load()), name, ast.Load())
    return ast.copy_location(ast.Call(hook, given, []), like)


def _is_for_each_row(call: ast.Call) -> bool:
    """Hooks would make these several times slower, and see nothing."""
    match call:
        case ast.Call(ast.Attribute(owner, "apply" | "map"), [ast.Lambda()]):
            return "groupby" not in ast.dump(owner)
    return False


class _Formats(ast.NodeTransformer):
    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        self.generic_visit(node)
        node.value = _hook("show", node, node.value)
        return node


class _Rewriter(_Formats):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        visit = _Formats().visit if _is_for_each_row(node) else self.visit
        args, keywords = map(visit, node.args), list(map(self.visit, node.keywords))
        match node.func:
            case ast.Attribute(owner, name) if not name.startswith("_"):
                call = _hook("method", node, self.visit(owner), name, *args)
            case ast.Name(name) if name in NEED_THEIR_CALLER:
                call = ast.copy_location(ast.Call(node.func, list(args), []), node)
            case function:
                call = _hook("call", node, self.visit(function), *args)
        call.keywords = keywords
        return call

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):
            node.value = _hook("target", node, node.value)
        elif isinstance(node.ctx, ast.Load) and not node.attr.startswith("__"):  # mangled
            return _hook("attribute", node, node.value, node.attr)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        match node:
            case ast.Subscript(ast.Attribute(owner, "index") as labels, ast.Constant(0)):
                labels.value = _hook("leader", node, self.visit(owner))
                return node
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            return _hook("item", node, node.value, node.slice)
        node.value = _hook("target", node, node.value)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        name = OPERATORS.get(type(node.ops[0])) if len(node.ops) == 1 else None
        return _hook("operate", node, name, node.left, node.comparators[0]) if name else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        name = OPERATORS.get(type(node.op))
        return _hook("operate", node, name, node.left, node.right) if name else node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        is_not = isinstance(node.op, ast.Invert)
        return _hook("operate", node, "invert", node.operand) if is_not else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if not (isinstance(node.target, ast.Name) and (name := OPERATORS.get(type(node.op)))):
            return node
        old = ast.Name(node.target.id, ast.Load())
        new = _hook("operate", node, f"i{name.rstrip('_')}", old, node.value)
        return ast.copy_location(ast.Assign([node.target], new), node)

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = _hook("use", node.iter, node.iter)
        return node

    visit_comprehension = visit_For

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern looks like an expression, but may hold no call."""
        node.body = list(map(self.visit, node.body))
        return node
