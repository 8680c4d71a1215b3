"""Compiles kernels through numba's own passes, but optimises each program only once.

Left alone, numba optimises a function and makes machine code of it together with all that it calls, at every level of
nesting. Here a kernel is only translated to LLVM's code, and is cached as that. An entry links those that it needs.
This leans on numba's private parts, which is why pyproject.toml allows only one release series of it.
"""

import dis
import gc
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core import caching, cgutils, codegen, compiler, config, typed_passes, untyped_passes
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from personas import kernel_cache, kernel_guard, kernel_layout
from personas.errors import suggestion
from personas.kernel_guard import GUARDED, MisfitCall, is_users
from personas.part_files import PartError, Place

# Without numba's runtime a kernel cannot allocate, and counts no references.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# The others serve what a kernel cannot do, such as array expressions and `with`.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.InlineClosureLikes,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    kernel_guard.Lowering,
    typed_passes.NoPythonBackend,
)


@dataclass(frozen=True)
class _Translation:
    """A kernel for some types of argument. Its key in the cache is also its name in LLVM's code."""

    returned: Any
    bitcode: bytes
    callees: tuple[str, ...]
    fields: set[tuple[str, str]]  # of extensible records, that it or its callees use


_translations: dict[str, _Translation] = {}


@cache
def _toolchain() -> str:
    return kernel_cache.digest(
        [library.__version__ for library in (numba, llvmlite, np)],
        sys.implementation.cache_tag,
        cpu_target.target_context.codegen().magic_tuple(),
        config.BOUNDSCHECK,
        [Path(file).read_bytes() for file in (__file__, kernel_guard.__file__, kernel_layout.__file__)],
    )


def _key(function: Callable[..., Any], arguments: tuple[Any, ...], type_name: Callable[[Any], str]) -> str:
    kinds = [
        kernel_cache.fingerprint(kind.typing_key) if isinstance(kind, types.Function) else type_name(kind)
        for kind in arguments
    ]
    name = re.sub(r"[^\w.]", "", f"{function.__module__}.{function.__name__}")
    return f"{name}-{kernel_cache.digest(_toolchain(), GUARDED.get(), kernel_cache.fingerprint(function), kinds)}"


def _is_known(key: str) -> bool:
    """Loads a translation from the cache, unless it or one that it calls is missing or out of date."""
    found = None if key in _translations else kernel_cache.load(key)
    if found and kernel_layout.still_exist(found.fields) and all(map(_is_known, found.callees)):
        _translations[key] = found
    return key in _translations


def _callees(module: Any) -> tuple[str, ...]:
    return tuple(each.name for each in module.functions if each.is_declaration and each.name in _translations)


class _KernelLibrary(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """numba would also build and run its passes for each function that is only declared."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                builder = self._codegen._pass_builder()
                builder.getFunctionPassManager().run(function, builder)

    def finalize(self) -> None:
        for library in dict.fromkeys(self._linking_libraries):
            self._final_module.link_in(library._get_module_for_linking(), preserve=True)


class _EntryLibrary(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        module = self._final_module
        exported = {each.name for each in module.functions if not each.is_declaration}
        needed = list(_callees(module))
        for key in needed:
            module.link_in(llvm.parse_bitcode(_translations[key].bitcode))
            needed += [callee for callee in _translations[key].callees if callee not in needed]
        self.layout = kernel_layout.layout_of(kernel_layout.link_offsets(module))
        _hide_all_but(exported, module)
        builder = self._codegen._pass_builder()
        builder.getModulePassManager().run(module, builder)


def _hide_all_but(exported: set[str], module: Any) -> None:
    for function in module.functions:
        if not function.is_declaration and function.name not in exported:
            function.linkage = "internal"


class _Arguments(tuple[Any, ...]):
    """numba spells out the arguments before each pass, which for a brain takes longer than most passes."""

    def __repr__(self) -> str:
        return "(...)"


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        state, pipeline = self.state, compiler.PassManager("kernel")
        # An address of this process would mean nothing in the cache.
        state.targetctx = state.targetctx.subtarget(allow_dynamic_globals=False)
        state.args = _Arguments(state.args)
        if state.library is None:
            state.library = _EntryLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        for step in _PASSES:
            pipeline.add_pass(step)
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        collecting = gc.isenabled()
        gc.disable()  # nearly all that a compile makes lives to its end
        try:
            return super().compile_extra(function)
        except PartError:
            raise
        except Exception as error:
            raise _reported(error, function, self.state.args) from None
        finally:
            if collecting:
                gc.enable()


def _reported(error: Exception, function: Callable[..., Any], arguments: Iterable[Any]) -> Exception:
    steps = dis.get_instructions(function) if isinstance(error, KeyError) else ()  # a field that a record lacks
    if step := next((step for step in steps if step.argval == error.args[0] and step.positions), None):
        assert step.positions
        missing = f"the record has no field {step.argval!r}"
        if GUARDED.get() and not is_users(function):
            return MisfitCall(f"{function.__name__} cannot take these arguments: {missing}")
        where = f"{inspect.getfile(function)}, line {step.positions.lineno}"
        return PartError(f"{where}: {missing}{suggestion(step.argval, _field_names(arguments))}")
    return kernel_guard.explained(error, function) if is_users(function) else error


def _field_names(kinds: Iterable[Any]) -> Iterator[str]:
    for kind in kinds:
        record = kind.dtype if isinstance(kind, types.Array) else kind
        if isinstance(record, types.Record):
            yield from record.fields
            yield from _field_names(map(record.typeof, record.fields))


def _translate(function: Callable[..., Any], arguments: tuple[Any, ...], key: str) -> _Translation:
    flags = cpu_target.options.parse_as_flags(compiler.Flags(), _OPTIONS | {"no_cpython_wrapper": True})
    flags.no_compile, flags.forceinline = True, getattr(function, "inlined", False)
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _KernelLibrary(target.codegen(), key)
    result = compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library, _Pipeline)
    if isinstance(result.signature.return_type, types.Optional):
        place = Place(function.__code__.co_filename, function.__code__.co_firstlineno)
        raise PartError(f"{place}: {function.__name__} returns a value on some paths, and nothing on others")
    library.finalize()
    module = library._final_module
    module.get_function(result.fndesc.mangled_name).name = key
    _hide_all_but({key}, module)
    callees = _callees(module)
    fields = kernel_layout.fields_used(module).union(*(_translations[callee].fields for callee in callees))
    translation = _Translation(result.signature.return_type, module.as_bitcode(), callees, fields)
    if not kernel_layout.holds_extensible(translation.returned):
        kernel_cache.save(key, translation)
    return translation


def register(function: Callable[..., Any], returned: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Lets compiled code call the function: `returned` gives its type from the arguments', and `emit` the call."""

    class Template(AbstractTemplate):
        key = function

        def generic(self, positional: tuple[Any, ...], named: dict[str, Any]) -> Any:
            declared = inspect.signature(function)
            try:
                given = declared.bind(*positional, **named).arguments
            except TypeError as error:
                raise MisfitCall(f"{function.__name__}({', '.join(declared.parameters)}): {error}") from None
            arguments = [
                types.unliteral(given[name]) if name in given else numba.typeof(parameter.default)
                for name, parameter in declared.parameters.items()
            ]
            return signature(returned(*arguments), *arguments).replace(pysig=declared)

    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(emit)


def register_kernel(function: Callable[..., Any]) -> None:
    @cache
    def translated_if(guarded: bool, *arguments: Any) -> str:
        key = _key(function, arguments, kernel_layout.type_name)
        if not _is_known(key):
            _translations[key] = _translate(function, arguments, key)
        return key

    def translated(*arguments: Any) -> str:
        return translated_if(GUARDED.get(), *arguments)

    def emit(context: Any, builder: Any, called: Any, values: Any) -> Any:
        convention, returned = context.call_conv, called.return_type
        kind = convention.get_function_type(returned, called.args)
        callee = cgutils.get_or_insert_function(builder.module, kind, translated(*called.args))
        status, result = convention.call_function(builder, callee, returned, called.args, values)
        with cgutils.if_unlikely(builder, status.is_error):
            kernel_guard.pass_on_failure(context, builder, status, function)
        return result

    register(function, lambda *arguments: _translations[translated(*arguments)].returned, emit)


class _EntryCache(caching.NullCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        layout, reduced = kernel_cache.load(self._key(sig)) or ({}, None)
        if reduced and kernel_layout.layout_of(layout) == layout:
            target_context.refresh()
            result = compiler.CompileResult._rebuild(target_context, *reduced)
            return result._replace(signature=signature(result.signature.return_type, *sig))  # late fields may differ
        kernel_cache.announce_compile(users=GUARDED.get())
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        kernel_cache.save(self._key(sig), (cres.library.layout, cres._reduce()))

    def _key(self, sig: Any) -> str:
        return _key(self._function, sig, kernel_layout.entry_type_name)


def compile_entry(function: Callable[..., Any]) -> Callable[..., Any]:
    dispatcher = numba.jit(nogil=True, pipeline_class=_Pipeline, **_OPTIONS)(function)
    dispatcher._cache = _EntryCache(function)
    return dispatcher


def compile_guarded(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """numba's result of compiling a function apart from every entry, with guards."""
    dispatcher: Any = compile_entry(function)
    before = GUARDED.set(True)
    try:
        dispatcher.compile(arguments)
    finally:
        GUARDED.reset(before)
    return dispatcher.overloads[arguments]
