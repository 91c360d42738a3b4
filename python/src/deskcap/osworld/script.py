"""Reads an agent's pyautogui code from its syntax tree. Nothing of it is ever run."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from ..errors import Refused
from .gui import Gui

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}
# Loops must not let a few lines take the trainer's time or memory.
_MOST_NODES = 100_000
_LARGEST_NUMBER = 10**9
_HINT = "Use calls of pyautogui and time.sleep, with plain values, variables and `for` loops."


def read(code: str, gui: Gui) -> None:
    try:
        _Reader(gui).statements(ast.parse(code.strip()).body)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise Refused("invalid_argument", f"The code cannot be read: {error}.", _HINT) from None


class _Reader:
    def __init__(self, gui: Gui) -> None:
        self._functions: dict[str, Callable[..., Any]] = gui.functions() | {"range": _range, "int": int}
        self._variables: dict[str, Any] = {}
        self._imports: dict[str, str] = {}
        self._nodes = 0

    def statements(self, body: list[ast.stmt]) -> None:
        for statement in body:
            self._count()
            match statement:
                case ast.Import(names):
                    self._imports |= {name.asname or name.name: name.name for name in names}
                case ast.ImportFrom(module, names):
                    self._imports |= {name.asname or name.name: f"{module}.{name.name}" for name in names}
                case ast.Pass() | ast.Assign([ast.Attribute(ast.Name("pyautogui"), "FAILSAFE" | "PAUSE")]):
                    pass
                case ast.Assign([target], value):
                    self._assign(target, self._value(value))
                case ast.Expr(value):
                    self._value(value)
                case ast.For(target, items, loop, []):
                    for item in self._value(items):
                        self._assign(target, item)
                        self.statements(loop)
                case _:
                    raise _unreadable(statement)

    def _assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self._variables[name] = value
            case ast.Tuple(targets):
                for each, item in zip(targets, value, strict=True):
                    self._assign(each, item)
            case _:
                raise _unreadable(target)

    def _value(self, node: ast.expr) -> Any:
        self._count()
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name) if name in self._variables:
                return self._variables[name]
            case ast.List(items) | ast.Tuple(items):
                return self._values(items)
            case ast.UnaryOp(ast.USub(), operand):
                return -_number(self._value(operand))
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return _ARITHMETIC[type(sign)](_number(self._value(left)), _number(self._value(right)))
            case ast.Attribute(ast.Name("pyautogui"), name) if name.startswith(("ease", "linear")):
                return None
            case ast.Call(function, arguments, keywords) if self._name(function) in self._functions:
                named = {keyword.arg: self._value(keyword.value) for keyword in keywords if keyword.arg}
                if len(named) == len(keywords):
                    return self._functions[self._name(function)](*self._values(arguments), **named)
        raise _unreadable(node)

    def _values(self, nodes: list[ast.expr]) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            added = list(self._value(node.value)) if isinstance(node, ast.Starred) else [self._value(node)]
            self._count(sum(map(_size, added)))
            values += added
        return values

    def _name(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                return self._imports.get(name, name)
            case ast.Attribute(ast.Name() as module, name):
                return f"{self._name(module)}.{name}"
        return ""

    def _count(self, nodes: int = 1) -> None:
        self._nodes += nodes
        if self._nodes > _MOST_NODES:
            raise Refused("invalid_argument", "The code is too long, or loops too often.", "Do less in one step.")


def _size(value: Any) -> int:
    return 1 + (sum(map(_size, value)) if isinstance(value, list) else 0)


def _number(value: Any) -> float:
    if not isinstance(value, int | float) or abs(value) > _LARGEST_NUMBER:
        raise ValueError("arithmetic takes only numbers of an ordinary size")
    return value


def _range(*bounds: int) -> range:
    if len(numbers := range(*bounds)) > _MOST_NODES:
        raise ValueError("the range is too long")
    return numbers


def _unreadable(node: ast.AST) -> Refused:
    return Refused("unsupported", f"`{ast.unparse(node)[:100]}` is not an action on the screen.", _HINT)
