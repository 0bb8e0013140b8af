"""Apprise finds its services by listing its own folders, so its modules must be files there."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

hiddenimports = collect_submodules("apprise", filter=lambda name: name != "apprise.cli")
datas = collect_data_files("apprise")
module_collection_mode = "pyz+py"
