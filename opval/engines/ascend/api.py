"""What opval uses of CANN's C interface. scripts/check-cann-headers holds it to the headers."""

import ctypes
import re
from collections.abc import Callable, Sequence
from typing import Any

from opval.errors import DeviceLost, LibraryError, Unsupported

# A signature has a letter for each argument.
TYPES: dict[str, Any] = {
    "T": ctypes.c_void_p,  # aclTensor *
    "L": ctypes.c_void_p,  # aclTensorList *
    "S": ctypes.c_void_p,  # aclScalar *
    "A": ctypes.c_void_p,  # aclIntArray *
    "*": ctypes.c_void_p,  # any other pointer
    "z": ctypes.c_char_p,
    "y": ctypes.c_int,  # aclDataType
    "e": ctypes.c_int,  # any other enum
    "b": ctypes.c_bool,
    "c": ctypes.c_int8,
    "n": ctypes.c_int32,
    "w": ctypes.c_uint32,
    "i": ctypes.c_int64,
    "u": ctypes.c_uint64,
    "d": ctypes.c_double,
}
_RETURNING_STATUS = {
    "aclInit": "z",
    "aclFinalize": "",
    "aclsysGetVersionStr": "zz",
    "aclrtGetVersion": "***",
    "aclrtGetDeviceCount": "*",
    "aclrtSetDevice": "n",
    "aclrtResetDevice": "n",
    "aclrtCreateStream": "*",
    "aclrtDestroyStream": "*",
    "aclrtSynchronizeStream": "*",
    "aclrtMalloc": "*ue",
    "aclrtFree": "*",
    "aclrtMemcpy": "*u*ue",
    "aclrtSetDeviceSatMode": "e",
    "aclrtSetStreamOverflowSwitch": "*w",
    "aclrtResetOverflowStatus": "*",
    "aclrtGetOverflowStatus": "*u*",
    "aclDestroyTensor": "T",
    "aclDestroyTensorList": "L",
    "aclDestroyScalar": "S",
    "aclDestroyIntArray": "A",
}
_OPERATORS_BY_SIGNATURE = {
    "TT": "Abs Ceil Exp Floor Gelu Log Mish Relu Round Sigmoid Silu Sqrt Tanh Trunc",
    "TTT": "Mul Div Maximum Minimum EqTensor NeTensor GeTensor GtTensor LeTensor LtTensor",
    "TTST": "Add Sub",
    "TiT": "GeluV2 Softmax LogSoftmax",
    "TAbyT": "ReduceSum Mean",
    "TAbT": "Amax Amin",
    "TyT": "Cast",
    "LSL": "ForeachRoundOffNumberV2",
    "TTTT": "SWhere",
    "LiT": "Cat",
    "TST": "LeakyRelu",
    "TSST": "Clamp",
    "TSSST": "Elu",
    "TTTc": "Matmul",
    "TTTAAAbAiTc": "Convolution",
    "TAAiAAiT": "MaxPool",
    "TAAAbbicT": "AvgPool2d",
    "TATTdTTT": "LayerNorm",
    "TTdTT": "RmsNorm",
    "TTTTTbddTTT": "BatchNorm",
}
OPERATORS = {
    f"aclnn{name}": signature
    for signature, names in _OPERATORS_BY_SIGNATURE.items()
    for name in names.split()
}
# The result, then the arguments.
FUNCTIONS = {
    "aclrtGetSocName": "z",
    "aclGetRecentErrMsg": "z",
    "aclCreateTensor": "T*uy*ie*u*",
    "aclCreateTensorList": "L*u",
    "aclCreateScalar": "S*y",
    "aclCreateIntArray": "A*u",
    **{name: f"n{signature}" for name, signature in _RETURNING_STATUS.items()},
    **{f"{name}GetWorkspaceSize": f"n{signature}**" for name, signature in OPERATORS.items()},
    **dict.fromkeys(OPERATORS, "n*u**"),
}

# By opval's name: CANN's name and number.
DATA_TYPES = {
    "f32": ("ACL_FLOAT", 0),
    "f16": ("ACL_FLOAT16", 1),
    "s8": ("ACL_INT8", 2),
    "s32": ("ACL_INT32", 3),
    "u8": ("ACL_UINT8", 4),
    "s16": ("ACL_INT16", 6),
    "u16": ("ACL_UINT16", 7),
    "u32": ("ACL_UINT32", 8),
    "s64": ("ACL_INT64", 9),
    "u64": ("ACL_UINT64", 10),
    "f64": ("ACL_DOUBLE", 11),
    "bool": ("ACL_BOOL", 12),
    "bf16": ("ACL_BF16", 27),
    "hif8": ("ACL_HIFLOAT8", 34),
    "f8_e5m2": ("ACL_FLOAT8_E5M2", 35),
    "f8_e4m3": ("ACL_FLOAT8_E4M3FN", 36),
}
STATUSES = {
    "ACL_ERROR_REPEAT_INITIALIZE": 100002,
    "ACLNN_ERR_PARAM_NULLPTR": 161001,
    "ACLNN_ERR_PARAM_INVALID": 161002,
    "ACL_ERROR_RT_FEATURE_NOT_SUPPORT": 207000,
    "ACL_ERROR_RT_MEMORY_ALLOCATION": 207001,
    "ACL_ERROR_RT_NO_DEVICE": 207004,
    "ACLNN_ERR_RUNTIME_ERROR": 361001,
    "ACL_ERROR_RT_AICORE_TIMEOUT": 507014,
    "ACL_ERROR_RT_AICORE_EXCEPTION": 507015,
    "ACL_ERROR_RT_VECTOR_CORE_EXCEPTION": 507035,
    "ACLNN_ERR_INNER_TILING_ERROR": 561002,
    "ACLNN_ERR_INNER_FIND_KERNEL_ERROR": 561003,
    "ACLNN_ERR_INNER_NULLPTR": 561103,
    "ACLNN_ERR_INNER_OPP_PATH_NOT_FOUND": 561107,
    "ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND": 561112,
}
CONSTANTS = {
    "ACL_FORMAT_NCHW": 0,
    "ACL_FORMAT_ND": 2,
    "ACL_FORMAT_NCDHW": 30,
    "ACL_FORMAT_NC": 35,
    "ACL_FORMAT_NCL": 47,
    "ACL_MEM_MALLOC_HUGE_FIRST": 0,
    "ACL_MEMCPY_HOST_TO_DEVICE": 1,
    "ACL_MEMCPY_DEVICE_TO_HOST": 2,
    "ACL_RT_OVERFLOW_MODE_SATURATION": 0,
    "ACL_RT_OVERFLOW_MODE_INFNAN": 1,
    "ACL_PKG_VERSION_MAX_SIZE": 128,
    **dict(DATA_TYPES.values()),
    **STATUSES,
}
KEEP_DTYPE = 0  # the cubeMathType that lowers no precision
_STATUS_NAMES = {number: name for name, number in STATUSES.items()}
_RUNTIME_FAULTS = range(507000, 508000)
# Without its process and time, one message can stand for many cases.
_STAMP = re.compile(r"\[PID: ?\d+\] *\d{4}-[\d:.-]+")


class CallFailed(LibraryError):
    def __init__(self, message: str, function: str, status: str) -> None:
        super().__init__(message)
        self.function, self.status = function, status


class Missing(Unsupported):
    """The libraries that are installed have no such function."""


class Api:
    """The functions by name, bound on first use. A bad status raises."""

    def __init__(self, libraries: Sequence[ctypes.CDLL], path: str) -> None:
        self._libraries, self.path, self.is_lost = libraries, path, False

    def __getattr__(self, name: str) -> Callable[..., Any]:
        result, arguments = FUNCTIONS[name][0], FUNCTIONS[name][1:]
        found = [getattr(library, name) for library in self._libraries if hasattr(library, name)]
        if not found:
            raise Missing(f"this CANN install has no {name.removesuffix('GetWorkspaceSize')}")
        function = found[0]
        function.restype, function.argtypes = TYPES[result], [TYPES[code] for code in arguments]
        if result == "n":
            function.errcheck = self._check
        setattr(self, name, function)
        return function

    def _check(self, status: int, function: Any, arguments: Any) -> int:
        if status == 0:
            return status
        name, meaning = function.__name__, _STATUS_NAMES.get(status, "")
        message = self._explained(f"{name} returned {status} {meaning}".rstrip())
        is_fault = status in _RUNTIME_FAULTS or meaning == "ACLNN_ERR_RUNTIME_ERROR"
        if is_fault or name == "aclrtSynchronizeStream":
            self.is_lost = True
            raise DeviceLost(message)
        raise CallFailed(message, name, meaning)

    def _explained(self, what: str) -> str:
        said = (self.aclGetRecentErrMsg() or b"").decode(errors="replace")
        return ": ".join(filter(None, [what, " ".join(_STAMP.sub("", said).split())]))

    def release(self, name: str, *arguments: Any) -> None:
        """On a device that was lost already this may fail, and must not hide the first error."""
        was_lost = self.is_lost
        try:
            getattr(self, name)(*arguments)
        except LibraryError:
            if not was_lost:
                raise

    def create(self, kind: str, *arguments: Any) -> int:
        handle: int | None = getattr(self, f"aclCreate{kind}")(*arguments)
        if not handle:
            raise LibraryError(self._explained(f"aclCreate{kind} returned NULL"))
        return handle
