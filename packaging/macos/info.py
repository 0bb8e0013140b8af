"""What the macOS app adds to PyInstaller's Info.plist."""

import re
from importlib import metadata

IDENTIFIER = "app.golutra-py.desktop"
# macOS asks in the app's name when a program in one of its terminals reaches for these.
_PROTECTED = {
    "NSAppleEventsUsageDescription": "control another app",
    "NSDesktopFolderUsageDescription": "use files on your Desktop",
    "NSDocumentsFolderUsageDescription": "use files in Documents",
    "NSDownloadsFolderUsageDescription": "use files in Downloads",
    "NSLocalNetworkUsageDescription": "reach your local network",
    "NSMicrophoneUsageDescription": "use the microphone, for voice input",
    "NSNetworkVolumesUsageDescription": "use files on a network volume",
    "NSRemovableVolumesUsageDescription": "use files on a removable volume",
}


def info_plist(version: str) -> dict[str, object]:
    return {
        "CFBundleVersion": version,
        "CFBundleDevelopmentRegion": "en",
        "CFBundleLocalizations": ["en", "zh-Hans"],
        "LSApplicationCategoryType": "public.app-category.developer-tools",
        "LSMinimumSystemVersion": oldest_macos([wheel.read_text("WHEEL") or "" for wheel in metadata.distributions()]),
        "NSPrincipalClass": "NSApplication",
        **{key: f"An agent or shell in golutra-py wants to {wish}." for key, wish in _PROTECTED.items()},
    }


def oldest_macos(wheel_files: list[str]) -> str:
    """The first version that every installed wheel runs on."""
    tags = [
        [(int(major), int(minor)) for major, minor in re.findall(r"macosx_(\d+)_(\d+)", text)] for text in wheel_files
    ]
    return "{}.{}".format(*max(min(versions) for versions in tags if versions))
