"""A SIMD vector of float32 as a Numba type, and its intrinsics.

LLVM does not vectorize scalar loops across independent problems, so kernels use explicit vectors.
The IR is target-independent: LLVM splits a vector to fit SSE, AVX or NEON registers.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_CPU_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANE_COUNT = 16
# Vectors per strip. They occupy 8 or more registers, which hides the latency of multiply-add.
STRIP_HEIGHT = 8 if "+avx512f" in _CPU_FEATURES else 4

type Vector = Any
type Strip = Any  # a pointer to STRIP_HEIGHT vectors

_IR_VECTOR = ir.VectorType(ir.FloatType(), LANE_COUNT)
_FIRST_LANE = ir.IntType(32)(0)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(f"Vector{LANE_COUNT}")


_vector_type = _VectorType()
register_model(_VectorType)(
    lambda manager, numba_type: models.PrimitiveModel(manager, numba_type, _IR_VECTOR)
)


def _define_intrinsic(return_type: Any, emit: Callable[..., Any], arity: int) -> Any:
    """Return an intrinsic that lowers to `emit(builder, *arguments)`, with arrays as pointers."""

    def resolve_types(*argument_types: Any) -> Any:
        def generate_code(context: Any, builder: Any, _: Any, values: Any) -> Any:
            arguments = [
                context.make_array(argument_type)(context, builder, value).data
                if isinstance(argument_type, types.Array)
                else value
                for argument_type, value in zip(argument_types, values, strict=True)
            ]
            return emit(builder, *arguments)

        return return_type(*argument_types), generate_code

    # Numba reads the number of arguments from the signature.
    resolvers_by_arity: list[Callable[..., Any]] = [
        lambda _: resolve_types(),
        lambda _, a: resolve_types(a),
        lambda _, a, b: resolve_types(a, b),
        lambda _, a, b, c: resolve_types(a, b, c),
    ]
    return intrinsic(resolvers_by_arity[arity])


def _define_operator(function: Any, instruction: str) -> None:
    type_callable(function)(lambda _: lambda x, y: _vector_type if x == y == _vector_type else None)
    lower_builtin(function, _vector_type, _vector_type)(
        lambda context, builder, signature, operands: getattr(builder, instruction)(*operands)
    )


def _emit_address(builder: Any, array: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(array, [index]), _IR_VECTOR.as_pointer())


def _emit_load(builder: Any, array: Any, index: Any) -> Any:
    return builder.load(_emit_address(builder, array, index), align=4)


def _emit_store(builder: Any, array: Any, index: Any, vector: Any) -> None:
    builder.store(vector, _emit_address(builder, array, index), align=4)


def _emit_splat(builder: Any, scalar: Any) -> Any:
    vector = builder.insert_element(ir.Constant(_IR_VECTOR, None), scalar, _FIRST_LANE)
    shuffle_mask = ir.Constant(ir.VectorType(_FIRST_LANE.type, LANE_COUNT), None)
    return builder.shuffle_vector(vector, vector, shuffle_mask)


def _emit_broadcast(builder: Any, array: Any, index: Any) -> Any:
    return _emit_splat(builder, builder.load(builder.gep(array, [index])))


def _emit_first_lane(builder: Any, vector: Any) -> Any:
    return builder.extract_element(vector, _FIRST_LANE)


def _emit_minimum(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", x, y), x, y)


def _emit_mask_to_infinity(builder: Any, vector: Any, margins: Any) -> Any:
    """Replace with infinity the lanes of `vector` in which `margins` is negative."""
    is_negative = builder.fcmp_ordered("<", margins, ir.Constant(_IR_VECTOR, None))
    return builder.select(is_negative, ir.Constant(_IR_VECTOR, [float("inf")] * LANE_COUNT), vector)


def _emit_all_greater(builder: Any, vector: Any, bounds: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", vector, bounds), ir.IntType(LANE_COUNT))
    return builder.icmp_unsigned("==", bits, bits.type(0))


def _emit_llvm_call(builder: Any, name: str, *vectors: Any) -> Any:
    function_type = ir.FunctionType(_IR_VECTOR, [_IR_VECTOR] * len(vectors))
    full_name = f"llvm.{name}.v{LANE_COUNT}f32"
    function = cgutils.get_or_insert_function(builder.module, function_type, full_name)
    return builder.call(function, vectors)


def _emit_sqrt(builder: Any, vector: Any) -> Any:
    return _emit_llvm_call(builder, "sqrt", vector)


def _emit_multiply_add(builder: Any, x: Any, y: Any, accumulator: Any) -> Any:
    return _emit_llvm_call(builder, "fmuladd", x, y, accumulator)


def _emit_multiply_subtract(builder: Any, x: Any, y: Any, accumulator: Any) -> Any:
    """Compute `accumulator - x * y`."""
    return _emit_multiply_add(builder, builder.fneg(x), y, accumulator)


def _emit_strip_allocation(builder: Any) -> Any:
    """Allocate on the stack. LLVM promotes a strip to registers once loops over it are unrolled."""
    return cgutils.alloca_once(builder, _IR_VECTOR, STRIP_HEIGHT)


def _emit_empty_assembly(builder: Any, constraints: str, *values: Any) -> Any:
    """Emit no instruction, but `constraints` that the optimizer must respect."""
    function_type = ir.FunctionType(ir.VoidType(), [value.type for value in values])
    return builder.asm(function_type, "", constraints, values, side_effect=True)


def _emit_compiler_barrier(builder: Any) -> None:
    """Stop LLVM from unrolling a loop and hoisting its loads, which spills the accumulators."""
    _emit_empty_assembly(builder, "~{memory}").attributes.add("convergent")


def _emit_stack_alignment(builder: Any) -> None:
    """Align the frame. Otherwise spilled vectors cross cache lines or pages in some processes."""
    slot = cgutils.alloca_once(builder, _IR_VECTOR)
    slot.align = 64
    _emit_empty_assembly(builder, "r", slot)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")

load = _define_intrinsic(_vector_type, _emit_load, 2)
store = _define_intrinsic(types.void, _emit_store, 3)
splat = _define_intrinsic(_vector_type, _emit_splat, 1)
broadcast = _define_intrinsic(_vector_type, _emit_broadcast, 2)
extract_first_lane = _define_intrinsic(types.float32, _emit_first_lane, 1)
minimum = _define_intrinsic(_vector_type, _emit_minimum, 2)
mask_to_infinity = _define_intrinsic(_vector_type, _emit_mask_to_infinity, 2)
is_all_greater = _define_intrinsic(types.boolean, _emit_all_greater, 2)
sqrt = _define_intrinsic(_vector_type, _emit_sqrt, 1)
multiply_add = _define_intrinsic(_vector_type, _emit_multiply_add, 3)
multiply_subtract = _define_intrinsic(_vector_type, _emit_multiply_subtract, 3)
allocate_strip = _define_intrinsic(types.CPointer(_vector_type), _emit_strip_allocation, 0)
insert_compiler_barrier = _define_intrinsic(types.void, _emit_compiler_barrier, 0)
align_stack = _define_intrinsic(types.void, _emit_stack_alignment, 0)
