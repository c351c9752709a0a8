<#
.SYNOPSIS
Installs or removes Signalbox for this user. It never touches the data directory.
.PARAMETER From
A release's address or folder. By default, this script's folder.
.PARAMETER Uninstall
Removes the app, and keeps your chats, tasks and settings.
#>
param([string]$From, [switch]$Uninstall)

$ErrorActionPreference = 'Stop'
# Windows PowerShell downloads many times slower while it draws progress.
$ProgressPreference = 'SilentlyContinue'
if (-not $From) { $From = $PSScriptRoot }

function Get-ReleaseFile([string]$Name, [string]$Folder) {
    $to = Join-Path $Folder $Name
    try {
        if ($From -match '^https?://') {
            Invoke-WebRequest -UseBasicParsing -Uri "$($From.TrimEnd('/'))/$Name" -OutFile $to
        } else {
            Copy-Item -LiteralPath (Join-Path $From $Name) -Destination $to
        }
    } catch {
        throw "Could not get $Name from '$From'. Give the address or folder of a release. $_"
    }
    $to
}

function Get-Installer([string]$Folder) {
    $name = 'signalbox-windows-x86_64-setup.exe'
    $line = Get-Content -LiteralPath (Get-ReleaseFile 'SHA256SUMS' $Folder) |
        Where-Object { $_ -match "^\w{64} [ *]$([regex]::Escape($name))$" } | Select-Object -First 1
    if (-not $line) { throw "SHA256SUMS does not list $name. Nothing was installed." }
    $installer = Get-ReleaseFile $name $Folder
    if ((Get-FileHash -Algorithm SHA256 -LiteralPath $installer).Hash -ne $line.Substring(0, 64)) {
        throw "$name does not match its checksum. Nothing was installed; download it again."
    }
    $installer
}

function Invoke-Silently([string]$Program) {
    $code = (Start-Process -FilePath $Program -ArgumentList '/S' -Wait -PassThru).ExitCode
    if ($code -ne 0) { throw "$Program failed with code $code." }
}

function Get-InstallFolder {
    $key = 'HKCU:\Software\Microsoft\Windows\CurrentVersion\Uninstall\Signalbox'
    if (-not (Test-Path $key)) { throw 'Signalbox is not installed for this user.' }
    (Get-ItemProperty $key).InstallLocation.Trim('"')
}

function Set-OnPath([string]$Folder, [bool]$Wanted) {
    # Read from the registry as it is, so that entries such as %JAVA_HOME% are not expanded.
    $path = (Get-Item 'HKCU:\Environment').GetValue('Path', '', 'DoNotExpandEnvironmentNames')
    $entries = @($path -split ';' | Where-Object { $_ -and $_ -ne $Folder })
    if ($Wanted) { $entries += $Folder }
    Set-ItemProperty 'HKCU:\Environment' -Name Path -Type ExpandString -Value ($entries -join ';')
    # Setting a variable this way tells Explorer to read them all again.
    [Environment]::SetEnvironmentVariable('SIGNALBOX_INSTALLING', $null, 'User')
}

if ($Uninstall) {
    $folder = Get-InstallFolder
    Invoke-Silently (Join-Path $folder 'uninstall.exe')
    Set-OnPath $folder $false
    Write-Output 'Signalbox is removed. Your data is kept.'
    return
}

$scratch = (New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) (New-Guid))).FullName
try {
    Invoke-Silently (Get-Installer $scratch)
} finally {
    Remove-Item -Recurse -Force -LiteralPath $scratch
}
Set-OnPath (Get-InstallFolder) $true
Write-Output 'Signalbox is installed. In a new terminal, in a repository, run: signalbox .'
