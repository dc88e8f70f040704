"""The declarations that opval needs from oneDNN's C API. The tests hold them to its headers."""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import POINTER, c_char_p, c_float, c_int, c_int32, c_int64, c_size_t, c_uint, c_void_p
from functools import cached_property
from typing import Any

from opval.engines.common.library import Declined
from opval.errors import LibraryError, Unsupported

Handle = c_void_p
Out = POINTER(c_void_p)
Dims = c_int64 * 12


class Version(ctypes.Structure):
    _fields_ = (
        ("major", c_int),
        ("minor", c_int),
        ("patch", c_int),
        ("hash", c_char_p),
        ("cpu_runtime", c_uint),
        ("gpu_runtime", c_uint),
    )


class Argument(ctypes.Structure):
    _fields_ = (("arg", c_int), ("memory", Handle))


class LogicalTensor(ctypes.Structure):
    _fields_ = (
        ("id", c_size_t),
        ("ndims", c_int),
        ("dims", Dims),
        ("data_type", c_int),
        ("property", c_int),
        ("layout_type", c_int),
        ("layout", Dims),
    )


class Extra(ctypes.Structure):
    """The end of a memory descriptor's blob. It is in no header, but in memory_desc.hpp."""

    _fields_ = (
        ("flags", ctypes.c_uint64),
        ("compensation_mask", c_int),
        ("scale_adjust", c_float),
        ("asymm_compensation_mask", c_int),
        ("for_gpus", c_int64 * 13),
    )


def _run(prefix: str, first: int, names: str) -> dict[str, int]:
    return {f"{prefix}{name}": value for value, name in enumerate(names.split(), first)}


# By their names in the headers, less `dnnl_` or `DNNL_`.
CONSTANTS: dict[str, int] = {
    "unimplemented": 3,
    "last_impl_reached": 4,
    "cpu": 1,
    "gpu": 2,
    "stream_in_order": 1,
    "scratchpad_mode_user": 1,
    "ocl_interop_usm": 0,
    "blocked": 2,
    "forward_training": 64,
    "forward_inference": 96,
    "backward": 128,
    "backward_data": 160,
    **_run("fpmath_mode_", 0, "strict bf16 f16 any tf32"),
    "accumulation_mode_relaxed": 1,
    "rounding_mode_stochastic": 1,
    **_run("quantization_mode_dynamic_", 2, "mx fp"),
    "use_global_stats": 1,
    "use_scale": 2,
    "use_shift": 4,
    "fuse_norm_relu": 8,
    "fuse_norm_add_relu": 16,
    "rms_norm": 32,
    "convolution_direct": 1,
    "convolution_auto": 3,
    "deconvolution_direct": 10,
    "pooling_max": 0x1FF,
    "pooling_avg_include_padding": 0x2FF,
    "pooling_avg_exclude_padding": 0x3FF,
    "lrn_across_channels": 0xAFF,
    "lrn_within_channel": 0xBFF,
    **_run("resampling_", 0x2FFF0, "nearest linear"),
    **_run("reduction_", 0x2FFF2, "max min sum mul mean norm_lp_max norm_lp_sum"),
    **_run("reduction_norm_lp_power_p_", 0x2FFF9, "max sum"),
    **{
        f"{name}_use_dst_for_bwd": value
        for name, value in _run(
            "eltwise_", 0x100, "relu tanh elu sqrt logistic exp clip_v2"
        ).items()
    },
    **_run("", 1, "f16 bf16 f32 s32 s8 u8 f64 boolean f8_e5m2 f8_e4m3 s4 u4 e8m0 f4_e2m1"),
    "s64": 16,
    **_run("eltwise_", 0x20, "relu tanh elu square abs sqrt linear soft_relu hardsigmoid logistic"),
    **_run("eltwise_", 0x2A, "exp gelu_tanh swish log clip clip_v2 pow gelu_erf round mish"),
    "eltwise_hardswish": 0x34,
    **_run("binary_", 0x1FFF0, "add mul max min div sub ge gt le lt eq ne select"),
    **_run("softmax_", 0x30000, "accurate log"),
    **_run("unidirectional_", 1, "left2right right2left"),
    **_run("bidirectional_", 3, "concat sum"),
    "rnn_flags_diff_weights_overwrite": 1,
    "query_impl_info_str": 8,
    "query_strides": 14,
    **_run("query_", 255, "exec_arg_md ndims_s32 dims data_type submemory_offset_s64 padded_dims"),
    **_run("query_", 262, "format_kind inner_nblks_s32 inner_blks inner_idxs"),
    "ARG_SRC_0": 1,
    "ARG_SRC_1": 2,
    "ARG_SRC_2": 3,
    "ARG_AUGRU_ATTENTION": 4,
    "ARG_DST": 17,
    "ARG_WEIGHTS": 33,
    **_run("ARG_SRC_", 2, "ITER ITER_C"),
    **_run("ARG_DST_", 18, "ITER ITER_C"),
    **_run("ARG_WEIGHTS_", 34, "ITER PEEPHOLE PROJECTION"),
    **_run("ARG_DIFF_SRC_", 130, "ITER ITER_C"),
    "ARG_DIFF_AUGRU_ATTENTION": 132,
    **_run("ARG_DIFF_DST_", 146, "ITER ITER_C"),
    **_run("ARG_DIFF_WEIGHTS_", 162, "ITER PEEPHOLE PROJECTION"),
    "ARG_BIAS": 41,
    **_run("ARG_", 49, "MEAN VARIANCE SCALE SHIFT"),
    "ARG_WORKSPACE": 64,
    "ARG_SCRATCHPAD": 80,
    **_run("ARG_DIFF_SRC_", 129, "0 1"),
    "ARG_DIFF_DST": 145,
    "ARG_DIFF_WEIGHTS": 161,
    "ARG_DIFF_BIAS": 169,
    **_run("ARG_DIFF_", 255, "SCALE SHIFT"),
    "ARG_MULTIPLE_SRC": 1024,
    "RUNTIME_DIM_VAL": -(2**63),
    "ARG_ATTR_DROPOUT_OFFSET": 507,
    "ARG_ATTR_ROUNDING_SEED": 508,
    **_run("ARG_ATTR_DROPOUT_", 509, "MASK PROBABILITY SEED"),
    "ARG_ATTR_SCALES": 4096,
    "ARG_ATTR_ZERO_POINTS": 8192,
    "ARG_ATTR_POST_OP_DW": 16384,
    "ARG_ATTR_MULTIPLE_POST_OP_BASE": 32768,
    "RUNTIME_OMP": 2,
    "RUNTIME_TBB": 4,
    "RUNTIME_OCL": 256,
    "RUNTIME_SYCL": 512,
    "graph_op_add": 2,
    "graph_op_gen_index": 84,
    "graph_op_greater_equal": 85,
    "graph_op_matmul": 39,
    "graph_op_multiply": 46,
    "graph_op_select": 81,
    "graph_op_softmax": 64,
    "graph_op_subtract": 74,
    "graph_op_tanh": 75,
    "graph_op_attr_axis": 0x30,
    "graph_op_attr_transpose_b": 0x66,
    "graph_partition_policy_fusion": 1,
    "graph_tensor_property_variable": 1,
    "cpu_isa_sse41": 0x1,
    "cpu_isa_avx": 0x3,
    "cpu_isa_avx2": 0x7,
    "cpu_isa_avx2_vnni": 0xF,
    "cpu_isa_avx2_vnni_2": 0x1F,
    "cpu_isa_avx512_core": 0x27,
    "cpu_isa_avx512_core_vnni": 0x67,
    "cpu_isa_avx512_core_bf16": 0xE7,
    "cpu_isa_avx512_core_fp16": 0x1EF,
    "cpu_isa_avx512_core_amx": 0xFEF,
    "cpu_isa_avx512_core_amx_fp16": 0x1FEF,
    "cpu_isa_avx10_2": 0x201FF,
    "cpu_isa_avx10_2_amx_2": 0x22FFF,
}
PREFER_YMM = 1  # dnnl_cpu_isa_prefer_ymm, which is a hint and no level
MEMORY_ALLOCATE = c_void_p(-1)

_DIMS, _LOGICAL = POINTER(c_int64), POINTER(LogicalTensor)
_LIST = c_size_t, c_void_p

# The arguments of the functions that return a status.
CHECKED: dict[str, list[Any]] = {
    "engine_create": [Out, c_int, c_size_t],
    "engine_destroy": [Handle],
    "stream_create": [Out, Handle, c_uint],
    "stream_wait": [Handle],
    "stream_destroy": [Handle],
    "memory_desc_create_with_strides": [Out, c_int, _DIMS, c_int, _DIMS],
    "memory_desc_create_with_tag": [Out, c_int, _DIMS, c_int, c_int],
    "memory_desc_create_with_string_tag": [Out, c_int, _DIMS, c_int, c_char_p],
    "memory_desc_create_with_csr_encoding": [Out, c_int, _DIMS, c_int, c_int64, c_int, c_int],
    "memory_desc_create_with_coo_encoding": [Out, c_int, _DIMS, c_int, c_int64, c_int],
    "memory_desc_create_with_blob": [Out, c_void_p],
    "memory_desc_get_blob": [c_void_p, c_void_p, Handle],
    "memory_desc_query": [Handle, c_int, c_void_p],
    "memory_desc_destroy": [Handle],
    "memory_create": [Out, Handle, Handle, c_void_p],
    "memory_create_v2": [Out, Handle, Handle, c_int, c_void_p],
    "ocl_interop_memory_create": [Out, Handle, Handle, c_int, c_void_p],
    "memory_get_data_handle": [Handle, Out],
    "memory_set_data_handle": [Handle, c_void_p],
    "memory_map_data": [Handle, Out],
    "memory_unmap_data": [Handle, c_void_p],
    "memory_destroy": [Handle],
    "impl_zero_pad": [Handle, Handle],  # exported for benchdnn, and in no header
    "memory_desc_create_host_scalar": [Out, c_int],
    "memory_create_host_scalar": [Out, Handle, c_void_p],
    "post_ops_create": [Out],
    "post_ops_append_sum": [Handle, c_float, c_int32, c_int],
    "post_ops_append_eltwise": [Handle, c_int, c_float, c_float],
    "post_ops_append_binary": [Handle, c_int, Handle],
    "post_ops_append_binary_v2": [Handle, c_int, Handle, Handle],
    "post_ops_append_dw": [Handle, c_int, c_int, c_int, c_int64, c_int64, c_int64],
    "post_ops_append_prelu": [Handle, c_int],
    "post_ops_destroy": [Handle],
    "primitive_attr_create": [Out],
    "primitive_attr_set_scratchpad_mode": [Handle, c_int],
    "primitive_attr_set_scales_mask": [Handle, c_int, c_int],
    "primitive_attr_set_zero_points_mask": [Handle, c_int, c_int],
    "primitive_attr_set_scales": [Handle, c_int, c_int, c_int, _DIMS, c_int],
    "primitive_attr_set_zero_points": [Handle, c_int, c_int, c_int, _DIMS, c_int],
    "primitive_attr_set_scales_v2": [Handle, c_int, c_int, c_int, _DIMS, c_int, c_int],
    "primitive_attr_set_scales_v3": [Handle, c_int, c_int, c_int, _DIMS, c_int, c_int, c_int],
    "primitive_attr_set_zero_points_v2": [Handle, c_int, c_int, c_int, _DIMS, c_int, c_int],
    "primitive_attr_set_accumulation_mode": [Handle, c_int],
    "primitive_attr_set_rounding": [Handle, c_int, c_int],
    "primitive_attr_set_deterministic": [Handle, c_int],
    "primitive_attr_set_dropout_v2": [Handle, Handle, c_int, c_int, c_int],
    "primitive_attr_set_fpmath_mode": [Handle, c_int],
    "primitive_attr_set_fpmath_mode_v2": [Handle, c_int, c_int],
    "primitive_attr_set_rnn_data_qparams": [Handle, c_float, c_float],
    "primitive_attr_set_rnn_weights_qparams": [Handle, c_int64, c_int, c_void_p],
    "primitive_attr_set_rnn_weights_projection_qparams": [Handle, c_int64, c_int, c_void_p],
    "primitive_attr_set_post_ops": [Handle, Handle],
    "primitive_attr_destroy": [Handle],
    "primitive_desc_next_impl": [Handle],
    "primitive_desc_query": [Handle, c_int, c_int, c_void_p],
    "primitive_desc_destroy": [Handle],
    "primitive_create": [Out, Handle],
    "primitive_execute": [Handle, Handle, c_int, POINTER(Argument)],
    "primitive_destroy": [Handle],
    "reorder_primitive_desc_create": [Out, *[Handle] * 5],
    "graph_logical_tensor_init_with_strides": [
        _LOGICAL,
        c_size_t,
        c_int,
        c_int,
        _DIMS,
        _DIMS,
        c_int,
    ],
    "graph_logical_tensor_get_mem_size": [_LOGICAL, c_void_p],
    "graph_tensor_create": [Out, _LOGICAL, Handle, c_void_p],
    "graph_tensor_destroy": [Handle],
    "graph_op_create": [Out, c_size_t, c_int, c_char_p],
    "graph_op_add_input": [Handle, _LOGICAL],
    "graph_op_add_output": [Handle, _LOGICAL],
    "graph_op_set_attr_bool": [Handle, c_int, c_void_p, c_size_t],
    "graph_op_set_attr_s64": [Handle, c_int, c_void_p, c_size_t],
    "graph_op_destroy": [Handle],
    "graph_add_op": [Handle, Handle],
    "graph_graph_create": [Out, c_int],
    "graph_graph_finalize": [Handle],
    "graph_graph_filter": [Handle, c_int],
    "graph_graph_get_partition_num": [Handle, c_void_p],
    "graph_graph_get_partitions": [Handle, *_LIST],
    "graph_graph_destroy": [Handle],
    "graph_partition_is_supported": [Handle, c_void_p],
    "graph_partition_get_input_ports_num": [Handle, c_void_p],
    "graph_partition_get_input_ports": [Handle, *_LIST],
    "graph_partition_get_output_ports_num": [Handle, c_void_p],
    "graph_partition_get_output_ports": [Handle, *_LIST],
    "graph_partition_compile": [Handle, Handle, *_LIST, *_LIST, Handle],
    "graph_partition_destroy": [Handle],
    "graph_compiled_partition_create": [Out, Handle],
    "graph_compiled_partition_execute": [Handle, Handle, *_LIST, *_LIST],
    "graph_compiled_partition_destroy": [Handle],
}
# Each `dnnl_<kind>_primitive_desc_create` takes its result, the engine, these, and the attributes.
# e: int or enumeration, m: descriptor, D: dimensions, n: one dimension, f: float, *: array.
_PRIMITIVES = {
    "augru_backward": "ee mmmmmmmm mmmmmmmm e m",
    "augru_forward": "ee mmmmmmmm e",
    "batch_normalization_backward": "e mmm f e m",
    "batch_normalization_forward": "e mm f e",
    "binary": "e mmm",
    "binary_v2": "e mmmm",
    "concat": "m ee *",
    "convolution_backward_data": "e mmm DDDD m",
    "convolution_backward_weights": "e mmmm DDDD m",
    "convolution_forward": "ee mmmm DDDD",
    "deconvolution_backward_data": "e mmm DDDD m",
    "deconvolution_backward_weights": "e mmmm DDDD m",
    "deconvolution_forward": "ee mmmm DDDD",
    "eltwise_backward": "e mmm ff m",
    "eltwise_forward": "ee mm ff",
    "group_normalization_backward": "e mmm n f e m",
    "group_normalization_forward": "e mm n f e",
    "gru_backward": "ee mmmmmmm mmmmmmm e m",
    "gru_forward": "ee mmmmmmm e",
    "inner_product_backward_data": "mmm m",
    "inner_product_backward_weights": "mmmm m",
    "inner_product_forward": "e mmmm",
    "layer_normalization_backward": "e mmmm f e m",
    "layer_normalization_backward_v2": "e mmmm ee f e m",
    "layer_normalization_forward": "e mmm f e",
    "layer_normalization_forward_v2": "e mmm e f e",
    "lbr_augru_backward": "ee mmmmmmmm mmmmmmmm e m",
    "lbr_augru_forward": "ee mmmmmmmm e",
    "lbr_gru_backward": "ee mmmmmmm mmmmmmm e m",
    "lbr_gru_forward": "ee mmmmmmm e",
    "lrn_backward": "e mmm n fff m",
    "lrn_forward": "ee mm n fff",
    "lstm_backward": "ee mmmmmmmmmmm mmmmmmmmmmm e m",
    "lstm_forward": "ee mmmmmmmmmmm e",
    "matmul": "mmmm",
    "pooling_backward": "e mm DDDDD m",
    "pooling_forward": "ee mm DDDDD",
    "prelu_backward": "mmmmm m",
    "prelu_forward": "e mmm",
    "reduction": "e mm ff",
    "resampling_backward": "e * mm m",
    "resampling_forward": "ee * mm",
    "shuffle_backward": "mm e n m",
    "shuffle_forward": "e mm e n",
    "softmax_backward": "e mmm e m",
    "softmax_forward": "ee mm e",
    "sum": "m e **",
    "vanilla_rnn_backward": "eee mmmmmmm mmmmmmm e ff m",
    "vanilla_rnn_forward": "eee mmmmmmm e ff",
}
_CODES = {"e": c_int, "m": Handle, "D": _DIMS, "n": c_int64, "f": c_float, "*": c_void_p}
for _kind, _codes in _PRIMITIVES.items():
    _name = _kind.removesuffix("_v2") + "_primitive_desc_create" + "_v2" * _kind.endswith("_v2")
    CHECKED[_name] = [Out, Handle, *(_CODES[code] for code in _codes.replace(" ", "")), Handle]
# Functions that later releases added, so that a library may lack them.
_ADDED = (
    "_v2",
    "string_tag",  # which all of 3.0 to 3.13 export for benchdnn, and no header declares
    "_encoding",
    "_blob",
    "deterministic",
    "group_normalization",
    "accumulation_mode",
    "set_rounding",
    "primitive_attr_set_scales",
    "primitive_attr_set_zero_points",
)
# The result, then the arguments, of the others.
PLAIN: dict[str, list[Any]] = {
    "version": [POINTER(Version)],
    "get_effective_cpu_isa": [c_int],
    "get_cpu_isa_hints": [c_int],
    "engine_get_count": [c_size_t, c_int],
    "status2str": [c_char_p, c_int],
    "fmt_tag2str": [c_char_p, c_int],
    "memory_desc_equal": [c_int, Handle, Handle],
    "memory_desc_get_size": [c_size_t, Handle],
    "primitive_desc_query_md": [Handle, Handle, c_int, c_int],
}


class Unimplemented(Declined):
    """oneDNN knows of such problems, but has no kernel for this one."""


class Owned:
    def __init__(self, handle: Handle, destroy: Callable[[Handle], object]) -> None:
        self.handle, self.destroy = handle, destroy

    def given_to(self, owner: ExitStack) -> Handle:
        """As `owner.enter_context`, which takes longer than most of the library's calls."""
        owner.callback(self.destroy, self.handle)
        return self.handle

    def __enter__(self) -> Handle:
        return self.handle

    def __exit__(self, *_: object) -> None:
        self.destroy(self.handle)


class Api:
    """The functions by their names less `dnnl_`, bound on first use. A bad status raises."""

    def __init__(self, library: ctypes.CDLL, path: str) -> None:
        self.library, self.path = library, path

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if any(part in name for part in _ADDED) and not hasattr(self.library, f"dnnl_{name}"):
            raise Unsupported(f"this release of oneDNN has no dnnl_{name}")
        function = getattr(self.library, f"dnnl_{name}")
        if name in CHECKED:
            function.argtypes, function.errcheck = CHECKED[name], self._check
        else:
            function.restype, *arguments = PLAIN[name]
            function.argtypes = arguments
        setattr(self, name, function)
        return function

    def _check(self, status: int, function: Any, arguments: Any) -> int:
        if status == 0:
            return status
        if status == CONSTANTS["last_impl_reached"] and function.__name__.endswith("next_impl"):
            return status
        # Only while a problem is being described does this mean "not for this case".
        name = function.__name__
        describing = "_primitive_desc_create" in name or name.endswith(
            ("partition_compile", "zero_pad")
        )
        if describing and status == CONSTANTS["unimplemented"]:
            raise Unimplemented("oneDNN has no implementation")
        raise LibraryError(f"{name} returned {self.status2str(status).decode()}")

    def created(self, kind: str, create: str, *arguments: Any) -> Owned:
        """A new object, which `dnnl_<kind>_destroy` frees on exit."""
        handle = Handle()
        getattr(self, create)(handle, *arguments)
        return Owned(handle, getattr(self, f"{kind}_destroy"))

    @cached_property
    def release(self) -> tuple[int, int, int]:
        version = self.version().contents
        return version.major, version.minor, version.patch

    @cached_property
    def format_tags(self) -> dict[str, int]:
        """Asked of the library, because the list grows with each release."""
        tags: dict[str, int] = {}
        while "format_tag_last" not in tags and "unknown fmt_tag" not in tags:
            tags[self.fmt_tag2str(len(tags)).decode()] = len(tags)
        return tags

    @cached_property
    def isa(self) -> str:
        """The x86 level in use; empty on other processors."""
        level = self.get_effective_cpu_isa()
        names = (n for n, v in CONSTANTS.items() if n.startswith("cpu_isa_") and v == level)
        return next(names, hex(level) if level else "").removeprefix("cpu_isa_")
