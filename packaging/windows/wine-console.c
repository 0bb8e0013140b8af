/* Runs PROGRAM with our command line. Wine gives a program in a ConPTY no standard handles, so this opens them. */
#include <windows.h>

static HANDLE standard(DWORD which, const wchar_t *device)
{
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    HANDLE given = GetStdHandle(which);

    if (GetFileType(given) != FILE_TYPE_UNKNOWN)
        return given;
    return CreateFileW(device, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited,
                       OPEN_EXISTING, 0, NULL);
}

int main(void)
{
    STARTUPINFOW startup = {
        .cb = sizeof startup,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = standard(STD_INPUT_HANDLE, L"CONIN$"),
        .hStdOutput = standard(STD_OUTPUT_HANDLE, L"CONOUT$"),
        .hStdError = standard(STD_ERROR_HANDLE, L"CONOUT$"),
    };
    PROCESS_INFORMATION started;
    DWORD code = 127;

    if (CreateProcessW(L"" PROGRAM, GetCommandLineW(), NULL, NULL, TRUE, 0, NULL, NULL, &startup, &started)) {
        WaitForSingleObject(started.hProcess, INFINITE);
        GetExitCodeProcess(started.hProcess, &code);
    }
    return code;
}
