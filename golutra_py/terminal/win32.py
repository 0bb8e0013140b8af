"""The Windows calls that the standard library lacks. Each raises OSError when it fails."""

import _winapi
import ctypes
import sys
from contextlib import ExitStack
from ctypes import byref, c_size_t, c_void_p, sizeof
from ctypes.wintypes import DWORD, HANDLE, SHORT, WORD
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from golutra_py.terminal.windows_command import WindowsCommand

assert sys.platform == "win32"

_CREATE_SUSPENDED, _CREATE_UNICODE_ENVIRONMENT, _EXTENDED_STARTUPINFO_PRESENT = 0x4, 0x400, 0x80000
_PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE = 0x20016
_JOB_BASIC_ACCOUNTING, _JOB_EXTENDED_LIMITS = 1, 9
_JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE = 0x2000
_SEM_FAILCRITICALERRORS = 0x1
_TOKEN_DUPLICATE_AND_QUERY = 0x2 | 0x8

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = HANDLE


class _Size(ctypes.Structure):
    _fields_ = (("cols", SHORT), ("rows", SHORT))


class _StartupInfoEx(ctypes.Structure):
    _fields_ = (
        *(("size", DWORD), ("names", c_void_p * 3), ("window", DWORD * 7), ("flags", DWORD), ("show", WORD * 2)),
        *(("reserved", c_void_p), ("standard_handles", HANDLE * 3), ("attributes", c_void_p)),
    )


class _ProcessInformation(ctypes.Structure):
    _fields_ = (("process", HANDLE), ("thread", HANDLE), ("pid", DWORD), ("thread_id", DWORD))


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        *(("times", ctypes.c_int64 * 2), ("flags", DWORD), ("working_set", c_size_t * 2), ("processes", DWORD)),
        *(("affinity", c_size_t), ("classes", DWORD * 2)),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (("basic", _BasicLimits), ("io", ctypes.c_uint64 * 6), ("memory", c_size_t * 4))


class _Accounting(ctypes.Structure):
    _fields_ = (("times", ctypes.c_int64 * 4), ("totals", DWORD * 2), ("active", DWORD), ("terminated", DWORD))


def _require_success(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


@cache
def _conpty() -> ctypes.OleDLL:
    """The ConPTY that pywinpty ships, which passes output on unchanged. Older ones, as in Windows 10, redraw it.

    Its host program cannot run under Wine, so there the system's is taken.
    """
    if hasattr(ctypes.WinDLL("ntdll"), "wine_get_version"):
        return ctypes.OleDLL("kernel32")
    package = find_spec("winpty")
    if not package or not package.submodule_search_locations:
        raise OSError("pywinpty is not installed")
    return ctypes.OleDLL(str(Path(next(iter(package.submodule_search_locations)), "conpty.dll")))


class PseudoConsole:
    """A ConPTY. `resize` and `close` may block until its output is read."""

    def __init__(self, input_handle: int, output_handle: int, rows: int, cols: int) -> None:
        self.handle = c_void_p()
        pipes = HANDLE(input_handle), HANDLE(output_handle)
        _conpty().CreatePseudoConsole(_Size(cols, rows), *pipes, 0, byref(self.handle))

    def resize(self, rows: int, cols: int) -> None:
        if self.handle:
            _conpty().ResizePseudoConsole(self.handle, _Size(cols, rows))

    def close(self) -> None:
        """Close the console. Its programs get CTRL_CLOSE_EVENT. The output ends when the last of them has gone."""
        if self.handle:
            close = _conpty().ClosePseudoConsole
            close.restype = None
            close(self.handle)
            self.handle = c_void_p()


class Job:
    """Holds a process and all that it starts. Windows ends them when the handle closes, even if we were killed."""

    def __init__(self) -> None:
        self._handle = HANDLE(_require_success(_kernel32.CreateJobObjectW(None, None)))
        limits = _ExtendedLimits(_BasicLimits(flags=_JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE))
        _require_success(
            _kernel32.SetInformationJobObject(self._handle, _JOB_EXTENDED_LIMITS, byref(limits), sizeof(limits))
        )

    def add(self, process: int) -> None:
        _require_success(_kernel32.AssignProcessToJobObject(self._handle, HANDLE(process)))

    def is_empty(self) -> bool:
        info = _Accounting()
        _require_success(
            _kernel32.QueryInformationJobObject(self._handle, _JOB_BASIC_ACCOUNTING, byref(info), sizeof(info), None)
        )
        return not info.active

    def terminate(self, exit_code: int) -> None:
        _require_success(_kernel32.TerminateJobObject(self._handle, exit_code))

    def close(self) -> None:
        _kernel32.CloseHandle(self._handle)


def start_process(command: WindowsCommand, cwd: str, console: PseudoConsole, job: Job) -> tuple[int, int]:
    """Start a process on the console, and return its handle and id. It is in the job before it can start another."""
    size = c_size_t()
    _kernel32.InitializeProcThreadAttributeList(None, 1, 0, byref(size))
    attributes = ctypes.create_string_buffer(size.value)
    _require_success(_kernel32.InitializeProcThreadAttributeList(attributes, 1, 0, byref(size)))
    with ExitStack() as cleanup:
        cleanup.callback(_kernel32.DeleteProcThreadAttributeList, attributes)
        attribute = c_size_t(_PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE), console.handle, c_size_t(sizeof(c_void_p))
        _require_success(_kernel32.UpdateProcThreadAttribute(attributes, 0, *attribute, None, None))
        # With empty standard handles it gets the console's. Otherwise it would get ours, if those are redirected.
        startup = _StartupInfoEx(
            sizeof(_StartupInfoEx), flags=_winapi.STARTF_USESTDHANDLES, attributes=ctypes.addressof(attributes)
        )
        # A detached engine ignores Ctrl+C, and a child would inherit that.
        _kernel32.SetConsoleCtrlHandler(None, False)
        # This is inherited too: no error box from a program whose console is closed while it starts.
        _kernel32.SetErrorMode(_kernel32.GetErrorMode() | _SEM_FAILCRITICALERRORS)
        flags = _CREATE_SUSPENDED | _CREATE_UNICODE_ENVIRONMENT | _EXTENDED_STARTUPINFO_PRESENT
        line, env = map(ctypes.create_unicode_buffer, (command.line, command.environment_block()))
        started = _ProcessInformation()
        _require_success(
            _kernel32.CreateProcessW(
                command.program, line, None, None, False, flags, env, cwd, byref(startup), byref(started)
            )
        )
        cleanup.callback(_winapi.CloseHandle, started.thread)
        try:
            job.add(started.process)
        except OSError:
            _winapi.TerminateProcess(started.process, 1)
            _winapi.CloseHandle(started.process)
            raise
        _kernel32.ResumeThread(HANDLE(started.thread))
    return started.process, started.pid


def user_environment() -> dict[str, str]:
    """What a program would get if the user signed in now, with names in upper case as in `os.environ`."""
    userenv, advapi32 = (ctypes.WinDLL(name, use_last_error=True) for name in ("userenv", "advapi32"))
    token, block = HANDLE(), c_void_p()
    _require_success(
        advapi32.OpenProcessToken(HANDLE(_winapi.GetCurrentProcess()), _TOKEN_DUPLICATE_AND_QUERY, byref(token))
    )
    try:
        _require_success(userenv.CreateEnvironmentBlock(byref(block), token, False))
    finally:
        _kernel32.CloseHandle(token)
    env, address = {}, block.value or 0
    while entry := ctypes.wstring_at(address):
        address += len(entry.encode("utf-16-le", "surrogatepass")) + 2
        name, _, value = entry.partition("=")
        if name:
            env[name.upper()] = value
    userenv.DestroyEnvironmentBlock(block)
    return env
