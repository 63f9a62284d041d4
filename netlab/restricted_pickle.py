"""An unpickler that resolves only the globals that results are made of.

Stored names are listed exactly: a prefix such as "numpy." would admit functions that run code.
"""

import copyreg
import pickle
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import IO, Any, ClassVar
from zoneinfo import ZoneInfo

# Protocols 0 to 2 write the names of Python 2.
PYTHON_2_NAMES = {"__builtin__": "builtins", "copy_reg": "copyreg", "xrange": "range"}

PERIOD_FREQUENCIES = {
    "YearEnd", "QuarterEnd", "MonthEnd", "Week", "Day",
    "Hour", "Minute", "Second", "Milli", "Micro", "Nano",
}  # fmt: skip

# By module: the globals that a pickle may call. Each only builds a value from its arguments.
# The standard library's types occur as actors' names and attributes.
ALLOWED_CALLABLES = {
    "builtins": {"bytearray", "bytes", "complex", "frozenset", "range", "set", "slice"},
    "_codecs": {"encode"},  # Protocols 0 to 2 store bytes as text.
    "collections": {"Counter", "OrderedDict"},
    "copyreg": {"_reconstructor"},
    "datetime": {"date", "datetime", "time", "timedelta", "timezone"},
    "decimal": {"Decimal"},
    "fractions": {"Fraction"},
    "numpy": {"dtype"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "numpy._core.numeric": {"_frombuffer"},
    "pandas": {"Interval", "Period", "PeriodDtype", "StringDtype"},
    "pandas._libs.arrays": {"__pyx_unpickle_NDArrayBacked"},
    "pandas._libs.internals": {"_unpickle_block"},
    "pandas._libs.tslibs.nattype": {"_nat_unpickle"},
    "pandas._libs.tslibs.offsets": PERIOD_FREQUENCIES,
    "pandas._libs.tslibs.timedeltas": {"_timedelta_unpickle"},
    "pandas._libs.tslibs.timestamps": {"_unpickle_timestamp"},
    "pandas.core.indexes.base": {"_new_Index"},
    "pandas.core.indexes.datetimes": {"_new_DatetimeIndex"},
    "pandas.core.indexes.interval": {"_new_IntervalIndex"},
    "pandas.core.indexes.timedeltas": {"_new_TimedeltaIndex"},
    "pandas.core.internals.managers": {"BlockManager"},
    "pyarrow.lib": {"_restore_array", "py_buffer", "type_for_alias"},
}
# By module: the globals that a pickle may refer to, or allocate without arguments, but not call.
ALLOWED_REFERENCES = {
    "builtins": {"getattr", "object", "tuple"},  # See `_resolve_zone_constructor` for getattr.
    "networkx.classes.coreviews": {"AdjacencyView", "MultiAdjacencyView"},
    "networkx.classes.digraph": {"DiGraph"},
    "networkx.classes.graph": {"Graph"},
    "networkx.classes.multidigraph": {"MultiDiGraph"},
    "networkx.classes.multigraph": {"MultiGraph"},
    "networkx.classes.reportviews": {
        "NodeView", "EdgeView", "InEdgeView", "OutEdgeView",
        "MultiEdgeView", "InMultiEdgeView", "OutMultiEdgeView",
        "DegreeView", "DiDegreeView", "InDegreeView", "OutDegreeView",
        "MultiDegreeView", "DiMultiDegreeView", "InMultiDegreeView", "OutMultiDegreeView",
    },
    "numpy": {"ndarray"},
    "pandas": {
        "DataFrame", "Series", "Categorical", "NA",
        "Index", "MultiIndex", "RangeIndex", "CategoricalIndex", "IntervalIndex",
        "DatetimeIndex", "PeriodIndex", "TimedeltaIndex",
        "ArrowDtype", "BooleanDtype", "CategoricalDtype", "DatetimeTZDtype", "IntervalDtype",
        "Float32Dtype", "Float64Dtype", "Int8Dtype", "Int16Dtype", "Int32Dtype", "Int64Dtype",
        "UInt8Dtype", "UInt16Dtype", "UInt32Dtype", "UInt64Dtype",
    },
    "pandas.arrays": {
        "ArrowExtensionArray", "ArrowStringArray", "BooleanArray", "DatetimeArray", "FloatingArray",
        "IntegerArray", "IntervalArray", "PeriodArray", "StringArray", "TimedeltaArray",
    },
    "pandas.core.internals.managers": {"SingleBlockManager"},
    "scipy.sparse._csr": {"csr_array"},
    "uuid": {"UUID"},
    "zoneinfo": {"ZoneInfo"},
}  # fmt: skip
# They would call a class with arguments or bypass `find_class`, and no result needs them.
DISABLED_OPCODES = (
    pickle.INST + pickle.OBJ + pickle.NEWOBJ_EX + pickle.EXT1 + pickle.EXT2 + pickle.EXT4
)


class ForbiddenGlobalError(pickle.UnpicklingError):
    """A pickle names a global that is not allowed, or misuses one. The message is its name."""


class ClassLoader(ABC):
    """Builds the instances of one stored class, so that the pickle never has the class itself."""

    @abstractmethod
    def create_instance(self, arguments: tuple[Any, ...]) -> Any: ...

    @abstractmethod
    def set_state(self, instance: Any, state: Any) -> None: ...


def _load_time_zone(key: str, from_cache: bool) -> ZoneInfo:
    """ZoneInfo rejects a `key` that resolves outside the time zone database."""
    return ZoneInfo(key) if from_cache else ZoneInfo.no_cache(key)


# The C unpickler has no hook for opcodes. With it, a pickle could call any allowed class, and
# replace that class's attributes for the rest of the process.
class RestrictedUnpickler(pickle._Unpickler):
    """`loaders` maps further "module.Class" names to the `ClassLoader` of each."""

    stack: list[Any]

    def __init__(self, file: IO[bytes], loaders: Mapping[str, ClassLoader]) -> None:
        super().__init__(file)
        self._loaders = loaders
        self._global_names: dict[int, str] = {}
        self._callable_ids: set[int] = set()
        # Holding each instance keeps its id from being reused.
        self._instances: dict[int, tuple[Any, ClassLoader]] = {}

    def find_class(self, module: str, name: str) -> Any:
        module = PYTHON_2_NAMES.get(module, module)
        name = PYTHON_2_NAMES.get(name, name)
        qualified_name = f"{module}.{name}"
        is_callable = name in ALLOWED_CALLABLES.get(module, ())
        if qualified_name in self._loaders:
            value = self._loaders[qualified_name]
        elif is_callable or name in ALLOWED_REFERENCES.get(module, ()):
            value = super().find_class(module, name)
        else:
            raise ForbiddenGlobalError(qualified_name)
        self._global_names[id(value)] = qualified_name
        if is_callable:
            self._callable_ids.add(id(value))
        return value

    def load_reduce(self) -> None:
        arguments = self.stack.pop()
        function = self.stack.pop()
        if function is copyreg._reconstructor:  # type: ignore[attr-defined]
            # Protocols 0 and 1 have no NEWOBJ opcode.
            cls, _, tuple_values = arguments
            self.stack.append(self._create_instance(cls, tuple_values or ()))
        elif isinstance(function, ClassLoader):
            self.stack.append(self._create_instance(function, arguments))
        elif function is getattr:
            self.stack.append(self._resolve_zone_constructor(arguments))
        elif id(function) in self._callable_ids:
            self.stack.append(function(*arguments))
        else:
            raise self._make_misuse_error(function)

    def load_newobj(self) -> None:
        arguments = self.stack.pop()
        cls = self.stack.pop()
        self.stack.append(self._create_instance(cls, arguments))

    def load_build(self) -> None:
        instance = self.stack[-2]
        if id(instance) in self._global_names or isinstance(instance, type):
            raise self._make_misuse_error(instance)
        if id(instance) in self._instances:
            _, loader = self._instances[id(instance)]
            loader.set_state(instance, self.stack.pop())
        else:
            super().load_build()  # type: ignore[misc]

    def _resolve_zone_constructor(self, arguments: tuple[Any, ...]) -> Any:
        """Admit one use of getattr: a named time zone is stored as getattr(ZoneInfo, "_unpickle")."""
        owner, name = arguments
        if owner is not ZoneInfo or type(name) is not str or name != "_unpickle":
            raise self._make_misuse_error(getattr)
        self._global_names[id(_load_time_zone)] = "zoneinfo.ZoneInfo._unpickle"
        self._callable_ids.add(id(_load_time_zone))
        return _load_time_zone

    def _create_instance(self, cls: Any, arguments: tuple[Any, ...]) -> Any:
        if isinstance(cls, ClassLoader):
            instance = cls.create_instance(arguments)
            self._instances[id(instance)] = instance, cls
            return instance
        # A ZoneInfo is created only from its key, by `_load_time_zone`.
        if arguments or cls is ZoneInfo or id(cls) not in self._global_names:
            raise self._make_misuse_error(cls)
        return cls.__new__(cls)

    def _make_misuse_error(self, value: Any) -> ForbiddenGlobalError:
        return ForbiddenGlobalError(self._global_names.get(id(value), type(value).__name__))

    dispatch: ClassVar[dict[int, Any]] = {
        opcode: handler
        for opcode, handler in pickle._Unpickler.dispatch.items()
        if opcode not in DISABLED_OPCODES
    } | {pickle.REDUCE[0]: load_reduce, pickle.NEWOBJ[0]: load_newobj, pickle.BUILD[0]: load_build}
