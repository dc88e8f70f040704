"""What opval uses of the CUDA driver, NVRTC, cuBLASLt and cuDNN, under the headers' names."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes import c_char_p, c_double, c_float, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

from opval.engines.common.library import Declined
from opval.errors import DeviceLost, LibraryError

# A signature has a letter for each argument. Each of these functions returns a status.
TYPES: dict[str, Any] = {
    "p": c_void_p,
    "i": c_int,
    "u": c_uint,
    "l": c_int64,
    "q": c_uint64,
    "z": c_size_t,
    "d": c_double,
}


@dataclass(frozen=True)
class Interface:
    title: str
    files: tuple[str, ...]
    signatures: dict[str, str]
    explain: str  # the function that names a status
    # The statuses that mean "not for this problem, or not on this card".
    refusals: tuple[int, ...] = ()


def _run(prefix: str, first: int, names: str) -> dict[str, int]:
    return {prefix + name: value for value, name in enumerate(names.split(), first) if name != "-"}


CONSTANTS = {
    **_run("CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_", 75, "MAJOR MINOR"),
    **_run("CUDA_R_", 0, "32F - 16F 8I"),
    "CUDA_R_32I": 10,
    "CUDA_R_16BF": 14,
    **_run("CUDA_R_8F_", 28, "E4M3 E5M2"),
    "CUBLAS_STATUS_ARCH_MISMATCH": 8,
    "CUBLAS_STATUS_NOT_SUPPORTED": 15,
    **_run("CUBLAS_OP_", 0, "N T"),
    **_run("CUBLAS_COMPUTE_", 68, "32F - - - 32I - - 32F_FAST_16BF - 32F_FAST_TF32"),
    **_run("CUBLASLT_MATMUL_DESC_", 2, "POINTER_MODE TRANSA TRANSB - - EPILOGUE BIAS_POINTER"),
    **_run("CUBLASLT_MATMUL_DESC_", 17, "A_SCALE_POINTER B_SCALE_POINTER"),
    **_run("CUBLASLT_MATRIX_LAYOUT_", 5, "BATCH_COUNT STRIDED_BATCH_OFFSET"),
    **_run("CUBLASLT_MATMUL_PREF_", 1, "MAX_WORKSPACE_BYTES - REDUCTION_SCHEME_MASK"),
    **_run("CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_", 5, "A_BYTES B_BYTES C_BYTES D_BYTES"),
    **_run("CUBLASLT_POINTER_MODE_", 1, "DEVICE - - ALPHA_DEVICE_VECTOR_BETA_HOST"),
    **_run("CUBLASLT_EPILOGUE_", 1, "DEFAULT RELU - BIAS - RELU_BIAS"),
    **_run("CUBLASLT_EPILOGUE_", 32, "GELU - - - GELU_BIAS"),
    "CUBLASLT_EPILOGUE_BGRADA": 256,
    "CUBLASLT_EPILOGUE_BGRADB": 512,
    "CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE": 2,
    "CUBLASLT_ALGO_CONFIG_ID": 0,
    "CUBLASLT_ALGO_CONFIG_TILE_ID": 1,
    "CUDNN_STATUS_NOT_SUPPORTED": 3000,
    **_run("CUDNN_STATUS_NOT_SUPPORTED_", 3001, "GRAPH_PATTERN SHAPE DATA_TYPE LAYOUT"),
    "CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH": 3007,
    **_run("CUDNN_STATUS_NOT_SUPPORTED_", 3010, "SHARED_MEMORY_INSUFFICIENT PADDING"),
    **_run("CUDNN_DATA_", 0, "FLOAT - HALF"),
    "CUDNN_DATA_BFLOAT16": 9,
    **_run("CUDNN_TENSOR_", 0, "NCHW NHWC"),
    **_run("CUDNN_", 1, "TENSOR_OP_MATH - FMA_MATH"),
    "CUDNN_CROSS_CORRELATION": 1,
    **_run("CUDNN_CONVOLUTION_FWD_ALGO_", 0, "IMPLICIT_GEMM IMPLICIT_PRECOMP_GEMM GEMM"),
    **_run("CUDNN_CONVOLUTION_BWD_DATA_ALGO_", 0, "0 1"),
    **_run("CUDNN_CONVOLUTION_BWD_FILTER_ALGO_", 0, "0 1"),
    **_run("CUDNN_POOLING_", 0, "MAX - - MAX_DETERMINISTIC"),
    **_run("CUDNN_POOLING_AVERAGE_COUNT_", 1, "INCLUDE_PADDING EXCLUDE_PADDING"),
    **_run("CUDNN_SOFTMAX_", 1, "ACCURATE LOG"),
    "CUDNN_SOFTMAX_MODE_CHANNEL": 1,
    "CUDNN_PROPAGATE_NAN": 1,
    "CUDNN_ACTIVATION_RELU": 1,
    "CUDNN_BATCHNORM_SPATIAL": 1,
    **_run("", 0, "MAJOR_VERSION MINOR_VERSION PATCH_LEVEL"),
}


class Heuristic(ctypes.Structure):
    """cublasLtMatmulHeuristicResult_t."""

    _fields_ = (
        ("algo", c_uint64 * 8),
        ("workspaceSize", c_size_t),
        ("state", c_int),
        ("wavesCount", c_float),
        ("reserved", c_int * 4),
    )


DRIVER = Interface(
    "NVIDIA's driver",
    ("libcuda.so.1",),
    {
        "cuInit": "u",
        "cuDriverGetVersion": "p",
        "cuDeviceGetCount": "p",
        "cuDeviceGet": "pi",
        "cuDeviceGetName": "pii",
        "cuDeviceGetAttribute": "pii",
        "cuDevicePrimaryCtxRetain": "pi",
        "cuDevicePrimaryCtxRelease_v2": "i",
        "cuCtxSetCurrent": "p",
        "cuCtxSynchronize": "",
        "cuMemAlloc_v2": "pz",
        "cuMemFree_v2": "q",
        "cuMemcpyHtoD_v2": "qpz",
        "cuMemcpyDtoH_v2": "pqz",
        "cuMemsetD32_v2": "quz",
        "cuModuleLoadData": "pp",
        "cuModuleUnload": "p",
        "cuModuleGetFunction": "ppp",
        "cuLaunchKernel": "puuuuuuuppp",
    },
    "cuGetErrorName",
)
NVRTC = Interface(
    "NVRTC",
    ("libnvrtc.so.13", "libnvrtc.so.12"),
    {
        "nvrtcVersion": "pp",
        "nvrtcCreateProgram": "pppipp",
        "nvrtcDestroyProgram": "p",
        "nvrtcCompileProgram": "pip",
        "nvrtcGetProgramLogSize": "pp",
        "nvrtcGetProgramLog": "pp",
        "nvrtcGetCUBINSize": "pp",
        "nvrtcGetCUBIN": "pp",
    },
    "nvrtcGetErrorString",
)
CUBLASLT = Interface(
    "cuBLASLt",
    ("libcublasLt.so.13", "libcublasLt.so.12"),
    {
        "cublasLtGetProperty": "ip",
        "cublasLtCreate": "p",
        "cublasLtDestroy": "p",
        "cublasLtMatmulDescCreate": "pii",
        "cublasLtMatrixLayoutCreate": "piqql",
        "cublasLtMatmulPreferenceCreate": "p",
        **{
            f"cublasLt{kind}{verb}": signature
            for kind in ("MatmulDesc", "MatrixLayout", "MatmulPreference")
            for verb, signature in (("SetAttribute", "pipz"), ("Destroy", "p"))
        },
        "cublasLtMatmulAlgoGetHeuristic": "pppppppipp",
        "cublasLtMatmulAlgoConfigGetAttribute": "pipzp",
        "cublasLtMatmul": "p" * 14 + "zp",
    },
    "cublasLtGetStatusName",
    tuple(value for name, value in CONSTANTS.items() if name.startswith("CUBLAS_STATUS")),
)
CUDNN = Interface(
    "cuDNN 9",
    ("libcudnn.so.9",),
    {
        "cudnnGetProperty": "ip",
        "cudnnCreate": "p",
        "cudnnDestroy": "p",
        **{
            f"cudnn{verb}{kind}Descriptor": "p"
            for kind in ("Tensor", "Filter", "Convolution", "Pooling", "Activation")
            for verb in ("Create", "Destroy")
        },
        "cudnnSetTensorNdDescriptor": "piipp",
        "cudnnSetFilterNdDescriptor": "piiip",
        "cudnnSetConvolutionNdDescriptor": "pipppii",
        "cudnnSetConvolutionGroupCount": "pi",
        "cudnnSetConvolutionMathType": "pi",
        "cudnnSetPoolingNdDescriptor": "piiippp",
        "cudnnSetActivationDescriptor": "piid",
        **{
            name: signature
            for way in ("Forward", "BackwardData", "BackwardFilter")
            for name, signature in (
                (f"cudnnGetConvolution{way}WorkspaceSize", "pppppip"),
                (f"cudnnConvolution{way}", "pppppppipzppp"),
            )
        },
        "cudnnConvolutionBackwardBias": "p" * 7,
        "cudnnAddTensor": "p" * 7,
        "cudnnActivationForward": "p" * 8,
        "cudnnPoolingForward": "p" * 8,
        "cudnnPoolingBackward": "p" * 12,
        "cudnnSoftmaxForward": "pii" + "p" * 6,
        "cudnnSoftmaxBackward": "pii" + "p" * 8,
        "cudnnBatchNormalizationForwardInference": "pi" + "p" * 11 + "d",
        "cudnnBatchNormalizationForwardTraining": "pi" + "p" * 9 + "dppdpp",
        "cudnnBatchNormalizationBackward": "pi" + "p" * 14 + "dpp",
    },
    "cudnnGetErrorString",
    # Not those for a missing sub-library or a driver that is too old: they are broken installs.
    tuple(value for name, value in CONSTANTS.items() if name.startswith("CUDNN_STATUS")),
)


class Library:
    """One library's functions. A bad status raises."""

    def __init__(self, interface: Interface, library: ctypes.CDLL, path: str) -> None:
        self.interface, self.library, self.path = interface, library, path
        # The name of the error that has spoilt the context, if one has.
        self.sticky_error: Callable[[], str] = lambda: ""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function = self.library[name]
        function.argtypes = [TYPES[letter] for letter in self.interface.signatures[name]]
        function.errcheck = self._check  # type: ignore[assignment]
        setattr(self, name, function)
        return function

    def explain(self, status: int) -> str:
        function, text = self.library[self.interface.explain], c_char_p()
        if self.interface is DRIVER:
            function(status, ctypes.byref(text))
        else:
            function.restype = c_char_p
            text = c_char_p(function(status))
        return text.value.decode() if text.value else f"status {status}"

    def _check(self, status: int, function: Any, arguments: Any) -> int:
        if status == 0:
            return status
        message = f"{function.__name__} returned {self.explain(status)}"
        if sticky := self.sticky_error():
            cause = "" if sticky in message else f" after {sticky}"
            raise DeviceLost(f"{message}{cause}, which leaves the CUDA context unusable")
        raise (Declined if status in self.interface.refusals else LibraryError)(message)

    def ask(self, name: str, *arguments: Any, kind: Any = c_int) -> int:
        """The number that a function gives through its last argument."""
        answer = kind()
        getattr(self, name)(*arguments, ctypes.byref(answer))
        return int(answer.value)

    @contextmanager
    def created(self, create: str, *arguments: Any, destroy: str = "") -> Iterator[int]:
        """A new object, which is freed on exit."""
        handle = c_void_p()
        getattr(self, create)(ctypes.byref(handle), *arguments)
        try:
            yield handle.value or 0
        finally:
            with suppress(DeviceLost):  # the call that lost it has said so
                getattr(self, destroy or create.replace("Create", "Destroy"))(handle.value)
