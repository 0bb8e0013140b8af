# Read after the user's profile. The markers are described in golutra_py/shells/shell.py.
# Windows PowerShell 5.1 must be able to read it, so there is no `e and no ternary operator.
$global:__golutra_state = @{
    Nonce = $env:GOLUTRA_SHELL_NONCE; Folder = $env:GOLUTRA_SHELL_FOLDER; Serial = 0; Ok = $null
    Taken = ''; Proof = ''; Prompted = $false; ReadLine = $null
}
if ($env:OS -ne 'Windows_NT') {
    "$env:GOLUTRA_SHELL_PAGERS".Split(' ') | Where-Object { $_ } | ForEach-Object { Set-Item "env:$_" cat }
} else {
    # The console's own code page would turn a folder's name in a marker, and programs' UTF-8, into other characters.
    [Console]::OutputEncoding = [Console]::InputEncoding = $global:OutputEncoding = [Text.UTF8Encoding]::new($false)
}
"$env:GOLUTRA_SHELL_GUARDS".Split(' ') | Where-Object { $_ } | ForEach-Object { Remove-Item "env:$_" }
Remove-Item env:GOLUTRA_SHELL_*
if (Get-Module PSReadLine) {
    Set-PSReadLineOption -HistorySaveStyle SaveNothing
    if ((Get-Command Set-PSReadLineOption).Parameters['PredictionSource']) { Set-PSReadLineOption -PredictionSource None }
}

function global:__golutra_mark($kind, $proof, $more) {
    if (-not $proof) { $proof = $__golutra_state.Nonce }
    "$([char]27)]633;$kind;$proof;$($__golutra_state.Serial)$more$([char]7)"
}

# Returns the command as a block, which the trigger runs in the global scope.
# The block is empty if the trigger is garbled, or the command's file is gone or was taken before.
function global:__golutra {
    $file = [IO.Path]::Combine($__golutra_state.Folder, 'command')
    if ($MyInvocation.Line -ne '. (__golutra)' -or -not [IO.File]::Exists($file)) { return {} }
    $start, $end, $shown, $text = [IO.File]::ReadAllText($file).Split([char[]]"`n", 4)
    if ($start -eq $__golutra_state.Taken) { return {} }
    $__golutra_state.Taken = $start
    $__golutra_state.Proof = $end
    [Console]::Write("$shown`r`n$(__golutra_mark E $start)")
    $__golutra_state.Ok = $null
    $__golutra_state.ExitCode = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
    $global:LASTEXITCODE = 0
    $problems = $null
    $null = [Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$problems)
    if ($problems) {
        $Host.UI.WriteErrorLine("ParserError: $($problems[0].Message)")
        $__golutra_state.Ok = $false
        return {}
    }
    if ($text -match 'LASTEXITCODE') { $global:LASTEXITCODE = $__golutra_state.ExitCode }
    [scriptblock]::Create("$text`n`$__golutra_state.Ok = `$?; __golutra_hook")
}

function global:__golutra_prompt($ok) {
    $state = $__golutra_state
    if ($state.Proof -and $null -ne $state.Ok) { $ok = $state.Ok }
    $native = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
    $code = if ($ok) { 0 } elseif ($native) { $native } else { 1 }
    $folder = "$($PWD.ProviderPath)" -replace '\p{Cc}', '?'
    $discard = [IO.Path]::Combine($state.Folder, 'discard')
    if ([IO.File]::Exists($discard)) {
        [IO.File]::Delete($discard)
        while ([Console]::KeyAvailable) { $null = [Console]::ReadKey($true) }
    }
    [Console]::SetOut($state.Terminal) # PowerShell draws its prompt there
    # Moves to a new row only if the output left the cursor inside one.
    [Console]::Write((__golutra_mark D $state.Proof ";$code;$folder") + ' ' * [Console]::WindowWidth + "`r$([char]27)[K")
    $state.Proof = ''
    $state.Prompted = $true
    $state.Serial++
    # Until the line editor has started, Ctrl+C would be lost, and would throw away the answer to its query.
    if ($state.ReadLine) { [Console]::TreatControlCAsInput = $true }
    "$(__golutra_mark A)PS $([IO.Path]::GetFileName($folder))> $(__golutra_mark B)"
}

function global:__golutra_hook {
    try { function global:prompt { __golutra_prompt $global:? } } catch { $global:Error.RemoveAt(0) } # it is read-only
}

$__golutra_state.Terminal = [Console]::Out
if (Get-Module PSReadLine) {
    $__golutra_state.ReadLine = $function:PSConsoleHostReadLine
    function global:PSConsoleHostReadLine {
        $ok = $global:?
        if (-not $__golutra_state.Prompted) { # another prompt was drawn in place of ours
            __golutra_hook
            [Console]::Write("`r$([char]27)[K")
            [Console]::Write((__golutra_prompt ($ok -and -not $__golutra_state.Proof)))
        }
        $__golutra_state.Prompted = $false
        try { $line = & $__golutra_state.ReadLine } finally { [Console]::TreatControlCAsInput = $false }
        if ("$line".EndsWith('. (__golutra)')) { $line = '. (__golutra)' } # without what lay unread before it
        if ($line) { [Console]::Write((__golutra_mark C)) }
        $line
    }
    [Console]::Write((__golutra_mark C))
}
__golutra_hook
